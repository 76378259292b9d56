// Fills /opt/server from a built-in server's package-lock.json, or with the requested package.
const fs = require("node:fs");
const { findProgram, linkStart } = require("./find_program");
const { npm, checkProjectRegistry, applySafeguards, semver } = require("./npm");
const { request, readJson, say, fail, tryAgainWith } = require("./report");

const project = request.source ? "/opt/server/app" : "/opt/server";
const ownFolder = request.source ? project : `${project}/node_modules/${request.name}`;
const remove = (path) => fs.rmSync(path, { recursive: true, force: true });
const writeJson = (file, value) => fs.writeFileSync(file, JSON.stringify(value));

// No package's script runs here, while the user's credentials can be read.
function download(...words) {
  const { ok, said } = npm(project, "--userconfig=/host/npmrc", "--ignore-scripts", ...words);
  if (ok) return;
  fs.writeSync(2, said.slice(-4000));
  const advice = request.locked ? "if it has changed, run 'mcp-box lock --update'" : "check its name and version";
  fail(`npm could not install it; ${advice}. npm said: ${said.split("\n", 2).join(" ")}`);
}

function downloadPackage() {
  const manifest = request.source ? readJson(`${project}/package.json`) : {};
  if (!request.locked) {
    if (!request.source) writeJson(`${project}/package.json`, manifest);
    download("install", "--", ...(request.source ? [] : [request.requirement]), ...request.with);
    return;
  }
  if (!request.source || request.with.length > 0) {
    manifest.dependencies = { ...request.locked[""]?.dependencies, ...manifest.dependencies };
    writeJson(`${project}/package.json`, manifest);
  }
  remove(`${project}/npm-shrinkwrap.json`);
  writeJson(`${project}/package-lock.json`, { lockfileVersion: 3, packages: request.locked });
  download("ci");
}

// Returns the lock's entry for each folder. It removes the files that hold the registry's address
// and credentials, since the packages' own scripts come next.
function takeLockAndForgetRegistry() {
  const locks = ["npm-shrinkwrap.json", "package-lock.json", "node_modules/.package-lock.json"];
  const files = locks.map((name) => `${project}/${name}`);
  const { packages } = readJson(files.find(fs.existsSync));
  [...files, "/host/npmrc", `${process.env.HOME}/.npm`].forEach(remove);
  return packages;
}

// As with npx, a package still runs if no Node suits it.
function checkEngine(manifest) {
  const range = manifest.engines?.node;
  if (typeof range !== "string") return;
  const { satisfies, intersects, validRange } = semver();
  if (!validRange(range) || satisfies(process.version, range)) return;
  const usual = Number(fs.readFileSync("version", "utf8"));
  const majors = [0, -2, -4, -6, -8, -10, 1, 2].map((step) => usual + step);
  const others = majors.filter((major) => major !== parseInt(process.versions.node));
  const suitable = others.find((major) => intersects(range, `${major}.x`));
  if (suitable && request.may_switch) tryAgainWith(suitable);
  say(`warning: it asks for Node ${range}, and gets ${process.version}. If it fails, choose another with --node`);
}

function hasInstallScript(folder) {
  if (!fs.existsSync(`${folder}/package.json`)) return false;
  const scripts = readJson(`${folder}/package.json`).scripts ?? {};
  return scripts.preinstall || scripts.install || scripts.postinstall || fs.existsSync(`${folder}/binding.gyp`);
}

function mustRun(what, ...words) {
  const { ok, said } = npm(project, ...words);
  if (ok) return;
  if (!request.has_compiler && /gyp ERR!|\b(make|cc|gcc|g\+\+): (command )?not found/.test(said)) tryAgainWith("compiler");
  fs.writeSync(2, `${said.slice(-4000)}\n`);
  fail(`${what} failed. If it needs a Debian package, add that with --apt`);
}

// `npm install` drops an optional dependency whose script fails, but `npm rebuild` would give up.
function runInstallScripts(packages) {
  const scripted = Object.keys(packages).filter((path) => path && hasInstallScript(`${project}/${path}`));
  const optional = scripted.filter((path) => packages[path].optional || packages[path].devOptional);
  for (const path of optional) {
    if (npm(project, "rebuild", `./${path}`).ok) continue;
    remove(`${project}/${path}`);
    const name = path.split("node_modules/").pop();
    say(`warning: the optional ${name} is left out, as its install script failed. If it needs a compiler, add --apt build-essential --apt python3`);
  }
  const required = scripted.filter((path) => !optional.includes(path));
  if (required.length > 0) mustRun("an install script", "rebuild", ...required.map((path) => `./${path}`));
}

function buildFromSource(manifest, program) {
  const scripts = manifest.scripts ?? {};
  const run = (name) => scripts[name] && mustRun(`its '${name}' script`, "run", name);
  // npm runs the other two along with an `install` script.
  (scripts.install ? ["install"] : ["preinstall", "postinstall"]).forEach(run);
  // A folder's program is run as it is, if it has been built.
  if (request.source === "git" || !fs.existsSync(program)) run("prepare");
  if (!fs.existsSync(program)) run("build");
}

function printForLock(packages) {
  for (const entry of Object.values(packages)) {
    for (const key of ["deprecated", "funding", "license"]) delete entry[key];
  }
  if (!request.source) delete packages[""].name;
  writeJson("/host/dependencies.json", packages);
}

function installPackage() {
  checkProjectRegistry();
  applySafeguards();
  downloadPackage();
  const packages = takeLockAndForgetRegistry();
  const manifest = readJson(`${ownFolder}/package.json`);
  checkEngine(manifest);
  if (request.resolve) {
    printForLock(packages);
  } else {
    runInstallScripts(packages);
    const program = findProgram(manifest, ownFolder, project);
    if (request.source) buildFromSource(manifest, program);
    linkStart(program);
  }
  say(`version ${manifest.version ?? ""}`);
}

if (fs.existsSync("package-lock.json")) {
  for (const name of ["package.json", "package-lock.json"]) fs.copyFileSync(name, `${project}/${name}`);
  download("ci");
  takeLockAndForgetRegistry();
} else {
  installPackage();
}
