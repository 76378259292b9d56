// Links /opt/server/start to the installed package's program, found by its metadata.
const fs = require("node:fs");

function fail(problem) {
  console.error(`install: ${problem}`);
  process.exit(1);
}

const wanted = process.argv[2];
const [name] = Object.keys(require("/opt/server/package.json").dependencies);
const { bin, version } = require(`/opt/server/node_modules/${name}/package.json`);
const bareName = name.split("/").pop();
const programs = typeof bin === "string" ? [bareName] : Object.keys(bin ?? {}).sort();
if (programs.length === 0) fail("it has no program to run; is it a library?");

// As npx does: the only one, whatever its aliases, or the one named as the package is.
const files = new Set(typeof bin === "string" ? [bin] : Object.values(bin));
const chosen = wanted || (files.size === 1 ? programs[0] : bareName);
if (!programs.includes(chosen)) fail(`choose one of its programs with --bin: ${programs.join(", ")}`);
fs.symlinkSync(`/opt/server/node_modules/.bin/${chosen.split("/").pop()}`, "/opt/server/start");
fs.writeFileSync("/opt/server/version", version);
