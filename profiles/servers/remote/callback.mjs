// Sends the user to the login page, and waits for the browser to come back.
import { once } from "node:events";
import { createServer } from "node:http";
import { Problem, say } from "./problems.mjs";

const WAIT_MINUTES = 5;

export const callbackUrl = (port) => `http://localhost:${port}/callback`;

// Returns the query of the callback. Any program of the machine can reach the port, so only a
// request with this login's `state` counts.
export async function visitLoginPage(link, port) {
  const server = createServer().listen(port, "127.0.0.1");
  await once(server, "listening");
  let timer;
  try {
    return await new Promise((resolve, reject) => {
      const late = new Problem(`nobody finished it within ${WAIT_MINUTES} minutes`);
      timer = setTimeout(() => reject(late), WAIT_MINUTES * 60_000);
      server.on("request", (request, response) => {
        const query = new URLSearchParams(request.url.replace(/^[^?]*/, ""));
        const isOurs = query.get("state") === link.searchParams.get("state");
        response.writeHead(isOurs ? 200 : 400, { "Content-Type": "text/plain", Connection: "close" });
        if (!isOurs) return response.end("This is not the login that mcp-box is waiting for.\n");
        response.on("close", () => resolve(query));
        response.end(`mcp-box has got ${query.has("code") ? "the login" : "a refusal"}. You can close this page.\n`);
      });
      // mcp-box watches for this line, and opens the link.
      say(`to log in, open ${link.href}`);
    });
  } finally {
    clearTimeout(timer);
    server.close();
  }
}
