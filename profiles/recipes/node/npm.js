// Runs npm with the user's registry settings from /host/npmrc and safeguards from /host/safeguards.
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { fail } = require("./report");

const env = {
  ...process.env,
  npm_config_audit: "false",
  npm_config_fund: "false",
  npm_config_update_notifier: "false",
  npm_config_loglevel: "error",
  npm_config_omit_lockfile_registry_resolved: "true",
};
const flags = [];

// node-gyp would download the headers that came with this Node.
const nodeFolder = path.resolve(process.execPath, "../..");
if (fs.existsSync(`${nodeFolder}/include/node/node.h`)) env.npm_config_nodedir = nodeFolder;

function npm(folder, ...words) {
  const options = { cwd: folder, env, encoding: "utf8", maxBuffer: Infinity };
  const { status, stdout, stderr, error } = spawnSync("npm", [...flags, ...words], options);
  if (error) fail(`npm could not be started: ${error.message}`);
  return { ok: status === 0, out: stdout, said: stdout + stderr };
}

const readHostFile = (name) => (fs.existsSync(`/host/${name}`) ? fs.readFileSync(`/host/${name}`, "utf8") : "");

// Many projects spell out npm's default registry, which only npm can recognise.
function checkProjectRegistry() {
  const conflict = readHostFile("project-conflict");
  if (conflict && npm("/tmp", "config", "get", "registry").out.trim() !== `${readHostFile("project-registry")}/`)
    fail(`${conflict}. To use your own registry, run 'mcp-box build' in another folder`);
}

// Older npms have only `before`, so `min-release-age` becomes one too.
function cutoffOf(key, value) {
  const moment = key === "before" ? Date.parse(value) : Date.now() - value * 864e5;
  if (Number.isNaN(moment)) fail(`your npm setting ${key}=${value} is not a date or a number of days; correct it`);
  return moment;
}

function applySafeguards() {
  const cutoffs = [];
  const settings = [];
  for (const line of readHostFile("safeguards").split("\n").filter(Boolean)) {
    const [, key, value] = line.match(/(.*?)=(.*)/);
    if (key === "before" || key === "min-release-age") {
      cutoffs.push(cutoffOf(key, value));
    } else if (key === "ignore-scripts") {
      settings.push(line);
      env.NODE_OPTIONS = `--require=${__dirname}/no_scripts.js`;
    } else if (key.endsWith("[]")) {
      // An npm that does not know an exception is only stricter for that.
      settings.push(line);
    } else if (!npm("/tmp", "config", "list", "--long").out.includes(`\n${key} = `)) {
      const version = npm("/tmp", "--version").out.trim();
      fail(`npm ${version} can't honour your setting ${line}. Choose a --node that has a newer npm`);
    } else if (!settings.includes(`${key}=none`)) {
      settings.push(line);
    }
  }
  // npm reads this file for the install and for the packages' scripts, after /host/npmrc is gone.
  env.npm_config_globalconfig = "/tmp/safeguards.npmrc";
  fs.writeFileSync(env.npm_config_globalconfig, settings.join("\n"));
  // npm 9 fails on a `before` from a file, so it goes on the command line.
  if (cutoffs.length > 0) flags.push(`--before=${new Date(Math.min(...cutoffs)).toISOString()}`);
}

// Returns the copy of semver that npm itself uses.
function semver() {
  const program = env.PATH.split(":").map((folder) => `${folder}/npm`).find(fs.existsSync);
  return require(require.resolve("semver", { paths: [path.dirname(fs.realpathSync(program))] }));
}

module.exports = { npm, checkProjectRegistry, applySafeguards, semver };
