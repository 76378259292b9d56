// The connector: a stdio server that passes each message to a remote MCP server, and back.
import { Connector } from "./connector.mjs";
import { keepLargeIntegers } from "./large_integers.mjs";
import { Login } from "./login.mjs";
import { describe, say } from "./problems.mjs";
import { SavedLogin } from "./saved_login.mjs";
import { readSettings } from "./settings.mjs";

// Node's readline also ends a line at U+2028 and U+2029, which a JSON string may contain.
async function* linesOf(stream) {
  let unfinished = "";
  for await (const chunk of stream.setEncoding("utf8")) {
    const lines = chunk.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    yield* lines;
  }
  yield unfinished;
}

async function serve(settings, login) {
  keepLargeIntegers();
  const write = (message) => process.stdout.write(`${JSON.stringify(message)}\n`);
  const connector = new Connector(settings, login, write);
  // mcp-box has checked each line, and ends our input only when it waits for no more replies.
  for await (const line of linesOf(process.stdin)) {
    if (line.trim() !== "") [JSON.parse(line)].flat().forEach((message) => connector.fromClient(message));
  }
  await connector.close();
  await new Promise((resolve) => process.stdout.write("", resolve));
}

async function main() {
  const settings = readSettings();
  const saved = new SavedLogin(process.env.HOME);
  const login = new Login(settings, saved);
  if (settings.command === "log-in") {
    await login.logInAnew();
  } else if (settings.command === "log-out") {
    saved.remove();
    say(`the login for ${settings.url.host} is forgotten`);
  } else {
    await serve(settings, login);
  }
}

try {
  await main();
  process.exit(0);
} catch (error) {
  say(describe(error));
  process.exit(1);
}
