// One use of one of the SDK's transports. Each request ends in a reply or in an error.
import { AsyncLocalStorage } from "node:async_hooks";
import { SSEClientTransport, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { describe, HttpProblem, Problem, quote, say } from "./problems.mjs";

// This tells #fetch() for which request the SDK is calling it, even when that resumes a stream.
const currentRequest = new AsyncLocalStorage();

// The server no longer knows the session, and so has not carried out the request.
export class SessionExpired extends Problem {}

export class Session {
  #host;
  #login;
  #usesSse;
  #transport;
  #open = new Map();
  #lastProblem;
  #hasStarted = false;
  #lacksEventStream = false;
  isOver = false;

  // `onMessage` gets the server's own requests and notifications.
  constructor(url, login, usesSse, onMessage) {
    this.#host = url.host;
    this.#login = login;
    this.#usesSse = usesSse;
    const Transport = usesSse ? SSEClientTransport : StreamableHTTPClientTransport;
    this.#transport = new Transport(url, { fetch: (target, init) => this.#fetch(target, init) });
    this.#transport.onmessage = (message) => ("method" in message ? onMessage(message) : this.#takeReply(message));
    this.#transport.onerror = (error) => this.#takeError(error);
  }

  async start() {
    try {
      await this.#transport.start();
      this.#hasStarted = true;
    } catch (error) {
      throw this.#lastProblem ?? error;
    }
  }

  setProtocolVersion(version) {
    this.#transport.setProtocolVersion(version);
  }

  // Returns the reply. Aborting `signal` closes the request's stream.
  async request(message, { signal, headers } = {}) {
    signal?.throwIfAborted();
    const key = JSON.stringify(message.id);
    const open = {};
    const reply = new Promise((resolve, reject) => Object.assign(open, { resolve, reject }));
    this.#open.set(key, open);
    signal?.addEventListener("abort", () => open.reject(signal.reason));
    const options = { headers, requestSignal: signal, onRequestStreamEnd: () => open.reject(this.#dropped()) };
    currentRequest
      .run(open, () => this.#transport.send(message, options))
      .then(
        () => this.#usesSse || open.hasStream || open.reject(this.#unreadable("it has no reply to this request")),
        (error) => open.reject(this.#explain(error, open)),
      );
    try {
      return await reply;
    } finally {
      if (this.#open.get(key) === open) this.#open.delete(key);
      if (this.isOver && this.#open.size === 0) this.#transport.close();
    }
  }

  // Sends a notification, or a reply to the server's request.
  post(message) {
    return currentRequest.run(undefined, () => this.#transport.send(message));
  }

  // Tells the server that the session is over.
  async terminate() {
    await this.#transport.terminateSession?.().catch(() => {});
  }

  close() {
    this.isOver = true;
    for (const open of this.#open.values()) open.reject(this.#dropped());
    this.#transport.close();
  }

  #dropped() {
    return new Problem(`the stream from ${this.#host} ended before the reply; the server may have carried out the request`);
  }

  #unreadable(reason) {
    return new Problem(`the response from ${this.#host} is not one of MCP: ${reason}`);
  }

  #explain(error, open) {
    if (error instanceof Problem) return error;
    if (error.message === "terminated") return this.#dropped();
    if (open.location)
      return new Problem(`${this.#host} redirects to ${quote(open.location.split("?")[0])}; if you trust that, use it as the server's URL`);
    return this.#unreadable(error.name === "ZodError" ? "it is not a JSON-RPC message" : describe(error));
  }

  // A server that can't read a request's id leaves it out of its error.
  #takeReply(reply) {
    const open = reply.id === undefined ? currentRequest.getStore() : this.#open.get(JSON.stringify(reply.id));
    open?.resolve(reply);
    if (!this.#lacksEventStream) return;
    // The server is back, so the stream for its own messages can be opened again.
    this.#lacksEventStream = false;
    currentRequest.run(undefined, () => this.#transport.resumeStream()).catch(() => {});
  }

  // The older transport has one stream, and the session ends with it. Other errors of a request
  // reach its sender.
  #takeError(error) {
    if (error.name === "ZodError" || error.name === "SyntaxError") {
      say(`warning: ${this.#host} sent something that is not a JSON-RPC message`);
    } else if ("event" in error && this.#hasStarted) {
      this.close();
    }
  }

  async #fetch(target, init) {
    const open = currentRequest.getStore();
    const isPost = init.method === "POST";
    const isResumed = !isPost && open !== undefined;
    const isEventStream = !this.#usesSse && init.method === "GET" && !isResumed;
    if (isResumed) {
      // The SDK forgets the last event's id if a resumed stream ends with no new event.
      open.lastEventId = init.headers.get("last-event-id") ?? open.lastEventId;
      init.headers.set("last-event-id", open.lastEventId);
    }
    try {
      // The browser opens only for something that the client has asked for.
      const response = await this.#login.fetch(target, init, { mayOpenBrowser: isPost || this.#usesSse });
      if (isEventStream) this.#lacksEventStream = response.status >= 500;
      if (response.status >= 400 && (isPost || this.#usesSse)) throw await this.#problemIn(response);
      if (open && isPost) {
        open.hasStream = response.status !== 202 && /^text\/event-stream/i.test(response.headers.get("content-type"));
        open.location = response.ok ? undefined : response.headers.get("location");
      }
      return response;
    } catch (error) {
      if (isEventStream) this.#lacksEventStream = true;
      throw (this.#lastProblem = error);
    }
  }

  // The specification asks for 404 when a session has expired, but many servers give 400.
  async #problemIn(response) {
    const problem = new HttpProblem(this.#host, response.status, await response.text());
    const hasSession = this.#usesSse ? this.#hasStarted : this.#transport.sessionId !== undefined;
    const isGone = problem.status === 404 || (problem.status === 400 && /session/i.test(problem.body));
    if (!hasSession || !isGone) return problem;
    this.isOver = true;
    return new SessionExpired(problem.message);
  }
}
