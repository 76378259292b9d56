// The request from mcp-box, and the answers to it that frame.sh describes.
const fs = require("node:fs");

const readJson = (file) => JSON.parse(fs.readFileSync(file, "utf8").replace(/^\uFEFF/, ""));
const say = (text) => fs.writeSync(2, `install: ${text}\n`);

function fail(problem) {
  say(problem);
  process.exit(1);
}

function tryAgainWith(wanted) {
  say(`wants ${wanted}`);
  process.exit(75);
}

module.exports = { request: readJson("/host/request.json"), readJson, say, fail, tryAgainWith };
