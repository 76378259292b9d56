// The client that scripts/test-conformance gives the official suite. It speaks only stdio, to
// `mcp-box run URL`, so all that the suite sees of HTTP and OAuth is mcp-box's.
import { execFileSync } from "node:child_process";
import { mkdtempSync, writeFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const command = process.env.MCP_BOX_BINARY;
const scenario = process.env.MCP_CONFORMANCE_SCENARIO;
const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
const folder = mkdtempSync(`${process.env.SCRATCH_FOLDER}/run-`);
const env = { ...process.env, MCP_BOX_HOME: `${folder}/state`, BROWSER: `${folder}/browser` };
// The suite's login pages redirect at once, so this browser needs no user.
writeFileSync(env.BROWSER, '#!/bin/sh\nexec curl -sfL --noproxy "*" "$1"\n', { mode: 0o755 });

const args = ["run", process.argv.at(-1), "--name", "conformance"];
if (context.client_secret) {
  env.CLIENT_SECRET = context.client_secret;
  args.push("--secret", "CLIENT_SECRET", "--", "--client-id", context.client_id, "--client-secret", "{secret:CLIENT_SECRET}");
}
if (scenario === "auth/basic-cimd") args.push("--", "--client-id", "https://conformance-test.local/client-metadata.json");

async function useServer() {
  const capabilities = { elicitation: { form: { applyDefaults: true } } };
  const client = new Client({ name: "mcp-box-conformance", version: "1" }, { capabilities });
  client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: {} }));
  try {
    await client.connect(new StdioClientTransport({ command, args, env }));
    for (const { name } of (await client.listTools()).tools) {
      await client.callTool({ name, arguments: name === "add_numbers" ? { a: 2, b: 3 } : {} });
    }
  } finally {
    await client.close();
  }
}

// The login is on another port than the server, so this does what the error tells a user to do.
await useServer().catch((error) => {
  const advice = /mcp-box (allow conformance localhost:\d+)/.exec(error.message);
  if (!advice) throw error;
  execFileSync(command, advice[1].split(" "), { env });
  return useServer();
});
