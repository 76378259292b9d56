// The TypeScript SDK's half of ../sdk.py.
import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const { entry, generation, steps, approveIf, root } = JSON.parse(readFileSync(0, "utf8"));
const client = new Client(
  { name: "mcp-box-tests", version: "1" },
  {
    versionNegotiation: { mode: generation === "legacy" ? "legacy" : "auto" },
    capabilities: { ...(approveIf && { elicitation: { form: {} } }), ...(root && { roots: {} }) },
  },
);
if (approveIf) {
  client.setRequestHandler("elicitation/create", ({ params }) =>
    params.message.includes(approveIf) ? { action: "accept" } : { action: "decline" },
  );
}
if (root) client.setRequestHandler("roots/list", () => ({ roots: [{ uri: root }] }));
await client.connect(new StdioClientTransport({ ...entry, cwd: "/" }));

const takers = {
  list: () => client.listTools(),
  call: (name, args) => client.callTool({ name, arguments: args }),
  prompts: () => client.listPrompts(),
  prompt: (name) => client.getPrompt({ name }),
  resources: () => client.listResources(),
  read: (uri) => client.readResource({ uri }),
  shell: (command) => ({ printed: execSync(command, { encoding: "utf8" }) }),
};
const outcomes = [];
for (const [kind, name, args] of steps) {
  try {
    outcomes.push(await takers[kind](name, args));
  } catch (error) {
    outcomes.push({ error: { code: error.code, message: error.message } });
  }
}
console.log(JSON.stringify({ revision: client.getNegotiatedProtocolVersion(), outcomes }));
await client.close();
