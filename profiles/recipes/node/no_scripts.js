// Preloaded into npm under ignore-scripts. Older npms run the `prepare` script of a dependency from
// git or from a folder in spite of that setting, so this starts `true` in place of any script.
const childProcess = require("node:child_process");

const spawn = childProcess.spawn;
childProcess.spawn = (command, args, options) =>
  options?.env?.npm_lifecycle_event ? spawn("/bin/true", [], options) : spawn(command, args, options);
