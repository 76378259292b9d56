// Says what went wrong, to the client and to the user.

// mcp-box uses this code too, for a request that the server could not answer.
const UNANSWERED = -31000;
const LONGEST_QUOTE = 300;

// The message of this error is ready for the user.
export class Problem extends Error {}

// The server has answered a request with an HTTP error.
export class HttpProblem extends Problem {
  constructor(host, status, body) {
    const advice = status === 404 || status === 405 ? "; check the URL's path" : "";
    const said = body.trim() === "" || body.trimStart().startsWith("<") ? "" : ` (${quote(body)})`;
    super(`${host} answered with HTTP ${status}${said}${advice}`);
    this.status = status;
    this.body = body;
  }

  // Returns the JSON-RPC error in the body, if it has one.
  get rpcError() {
    try {
      const { code, message, data } = JSON.parse(this.body).error;
      return Number.isInteger(code) && typeof message === "string" ? { code, message, data } : undefined;
    } catch {
      return undefined;
    }
  }
}

// Returns a server's text as one short line.
export function quote(text) {
  const line = String(text).slice(0, 4 * LONGEST_QUOTE).replace(/[\s\p{C}]+/gu, " ").trim();
  return line.length > LONGEST_QUOTE ? `${line.slice(0, LONGEST_QUOTE).toWellFormed()}...` : line;
}

export const describe = (error) => (error instanceof Problem ? error.message : quote(error?.message ?? error));

export function say(text) {
  process.stderr.write(`mcp-box: ${text}\n`);
}

// A client decides by the server's own error code what to try next, so that is kept if there is one.
export function errorReply(id, error) {
  const isAboutAccess = error.status === 401 || error.status === 403;
  const own = { code: UNANSWERED, message: `mcp-box: ${describe(error)}` };
  return { jsonrpc: "2.0", id, error: (!isAboutAccess && error.rpcError) || own };
}
