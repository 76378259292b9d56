// Makes the connector's HTTP requests.
import { Agent, install, setGlobalDispatcher } from "undici";
import { Problem, quote } from "./problems.mjs";

// Node's own fetch ends a call or a stream after five quiet minutes, and has no setting for that.
install();
setGlobalDispatcher(new Agent({ headersTimeout: 0, bodyTimeout: 0, connect: { timeout: 30_000 } }));

// No response came, so the server may or may not have got the request.
export class NetworkProblem extends Problem {}

const isLoopback = ({ hostname }) => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

// The gate refuses a host by not resolving its name, or by refusing its port. It accepts a
// connection to any other before it tries the host, and so can only close it if that fails.
function explain(host, error) {
  const { code = "", message } = error.cause ?? error;
  if (["ENOTFOUND", "EAI_AGAIN", "ECONNREFUSED", "ENETUNREACH"].includes(code))
    return `the box may not connect to ${host}`;
  if (["ECONNRESET", "EPIPE", "UND_ERR_SOCKET"].includes(code))
    return `${host} can't be reached, or closed the connection without an answer`;
  if (error.name === "TimeoutError" || code === "UND_ERR_CONNECT_TIMEOUT") return `${host} did not answer in time`;
  if (/CERT|SIGNATURE/.test(code))
    return `the certificate of ${host} is not trusted (${code}); if you know its issuer, give that with --ca-cert`;
  return `the request to ${host} failed: ${quote(message)}`;
}

// Does what fetch does, but follows no redirect, and sends the user's headers to the server alone.
export async function request(settings, target, init = {}) {
  const url = new URL(target);
  if (url.protocol !== "https:" && !(url.protocol === "http:" && isLoopback(url)))
    throw new NetworkProblem(`the server leads to ${quote(`${url.protocol}//${url.host}`)}, which is not HTTPS`);
  const headers = new Headers(init.headers);
  if (url.origin === settings.url.origin) {
    for (const [name, value] of settings.headers) if (!headers.has(name)) headers.set(name, value);
  }
  try {
    return await fetch(url, { ...init, headers, redirect: "manual" });
  } catch (error) {
    throw error.name === "AbortError" ? error : new NetworkProblem(explain(url.host, error));
  }
}
