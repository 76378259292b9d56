// Reads what mcp-box has told the connector, and the ARGS that the user gave it.
import { parseArgs } from "node:util";
import { Problem } from "./problems.mjs";

const SECRET = /\{secret:([^}]*)\}/g;

// A secret is a variable of the box. If it is bound to the server, its value is only a placeholder.
const withSecrets = (text, encode = (value) => value) =>
  text.replace(SECRET, (_, name) => encode(process.env[name] ?? ""));

// A header is left out if its optional secret is missing, so that a login can take its place.
function readHeaders(lines) {
  const headers = new Headers();
  for (const line of lines) {
    if ([...line.matchAll(SECRET)].some(([, name]) => !process.env[name])) continue;
    const name = line.slice(0, line.indexOf(":"));
    try {
      headers.append(name, withSecrets(line.slice(name.length + 1)));
    } catch {
      throw new Problem(`the value of the header ${name} has a line break, or a character that HTTP can't carry`);
    }
  }
  return headers;
}

export function readSettings() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      "callback-port": { type: "string" },
      "client-id": { type: "string" },
      "client-secret": { type: "string" },
      scope: { type: "string" },
      sse: { type: "boolean" },
    },
  });
  const { url, headers } = JSON.parse(process.env.MCP_BOX_REMOTE);
  return {
    command: positionals[0],
    url: new URL(withSecrets(url, encodeURIComponent)),
    headers: readHeaders(headers),
    prefersSse: values.sse === true,
    clientId: values["client-id"],
    clientSecret: values["client-secret"] || undefined,
    scope: values.scope,
    wantedPort: values["callback-port"] && Number(values["callback-port"]),
    callbackPort: Number(process.env.MCP_BOX_CALLBACK_PORT),
  };
}
