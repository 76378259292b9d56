// Finds the installed package's program by its metadata.
const fs = require("node:fs");
const path = require("node:path");
const { request, fail } = require("./report");

// Returns the program's file, which a package from source may have yet to build. `folder` holds the
// package, and `project` the node_modules of the install.
function findProgram(manifest, folder, project) {
  const bareName = (manifest.name ?? "server").split("/").pop();
  const files = typeof manifest.bin === "string" ? { [bareName]: manifest.bin } : (manifest.bin ?? {});
  const programs = Object.keys(files).sort();
  const linked = (name) => `${project}/node_modules/.bin/${path.basename(name)}`;
  const own = (name) => (request.source ? path.join(folder, files[name]) : linked(name));

  const wanted = request.bin;
  if (programs.includes(wanted)) return own(wanted);
  if (request.source && /\.[cm]?[jt]s$/.test(wanted)) return path.join(folder, wanted);
  if (wanted && fs.existsSync(linked(wanted))) return linked(wanted);
  if (programs.length === 0) {
    if (!request.source) fail("it has no program to run; is it a library?");
    if (wanted || !manifest.main) fail("its package.json has no 'bin'; name the file to run with --bin");
    return path.join(folder, manifest.main);
  }
  // As npx does, this takes the only one, whatever its aliases, or the one named as the package is.
  const chosen = wanted || (new Set(Object.values(files)).size === 1 ? programs[0] : bareName);
  if (!programs.includes(chosen)) fail(`choose one of its programs with --bin: ${programs.join(", ")}`);
  return own(chosen);
}

// Makes /opt/server/start run the file. One with no #! line is given to Node.
function linkStart(file) {
  if (!fs.existsSync(file)) fail(`its program ${path.basename(file)} is missing; build it first, or name another with --bin`);
  const start = fs.readFileSync(file).subarray(0, 4).toString("latin1");
  if (start.startsWith("#!") || start === "\x7fELF") {
    fs.chmodSync(file, 0o755);
    fs.symlinkSync(file, "/opt/server/start");
  } else {
    const quoted = `'${file.replaceAll("'", "'\\''")}'`;
    fs.writeFileSync("/opt/server/start", `#!/bin/sh\nexec node ${quoted} "$@"\n`, { mode: 0o755 });
  }
}

module.exports = { findProgram, linkStart };
