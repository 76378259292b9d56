// Passes a stdio client's messages to the remote server, and gives each request one answer.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { PROTOCOL_VERSION_META_KEY, ProtocolErrorCode } from "@modelcontextprotocol/client";
import { ParameterHeaders } from "./parameter_headers.mjs";
import { describe, errorReply, HttpProblem, Problem, say } from "./problems.mjs";
import { Session, SessionExpired } from "./session.mjs";

const HANDSHAKE_SECONDS = 30;
const HEADER_MISMATCH = -32020;
const MOST_PAGES = 100;
const INITIALIZED = { jsonrpc: "2.0", method: "notifications/initialized" };

const ownRequest = ({ method, params }) => ({ jsonrpc: "2.0", id: `mcp-box-remote-${randomUUID()}`, method, params });

const isModern = (message) => message.params?._meta?.[PROTOCOL_VERSION_META_KEY] !== undefined;

// This is how a server answers a transport that it does not have.
const suggestsOtherTransport = (error) =>
  error instanceof HttpProblem &&
  [400, 404, 405, 406].includes(error.status) &&
  error.rpcError?.code !== ProtocolErrorCode.UnsupportedProtocolVersion;

export class Connector {
  #settings;
  #login;
  #write;
  #open = new Map();
  #parameterHeaders = new ParameterHeaders();
  #stateless; // This session carries what needs no handshake, as all modern requests do.
  #session; // This one is a legacy client's.
  #opening; // This one waits for the reply to `initialize`.
  #renewal;
  #initialize;
  #setup = new Map(); // A new session is sent these requests again.
  #handshakeDone = Promise.resolve();

  constructor(settings, login, write) {
    this.#settings = settings;
    this.#login = login;
    this.#write = write;
  }

  fromClient(message) {
    if (message.method === undefined) return this.#post(message, this.#opening ?? this.#session ?? this.#stateless);
    if (message.method === "notifications/cancelled") return this.#cancel(message);
    const done = message.id === undefined ? this.#handshakeDone.then(() => this.#post(message)) : this.#answer(message);
    // A client may send on without waiting, but HTTP keeps no order, and needs the session's id.
    if (message.method === "initialize" || message.method === INITIALIZED.method) this.#handshakeDone = done;
  }

  async close() {
    await Promise.race([this.#session?.terminate(), sleep(1000)]);
  }

  async #answer(request) {
    const key = JSON.stringify(request.id);
    const open = { request, stream: new AbortController() };
    this.#open.set(key, open);
    await this.#handshakeDone;
    const reply = await this.#replyTo(request, open.stream.signal).catch((error) => errorReply(request.id, error));
    if (this.#open.get(key) !== open) return;
    this.#open.delete(key);
    if (reply.result !== undefined) this.#learnFrom(request, reply.result);
    this.#write({ ...reply, id: request.id });
  }

  async #replyTo(request, signal) {
    if (request.method === "initialize") return this.#openSession(request);
    if (isModern(request) || this.#session === undefined) return this.#statelessReplyTo(request, signal);
    try {
      return await (await this.#liveSession()).request(request, { signal });
    } catch (error) {
      if (!(error instanceof SessionExpired)) throw error;
      return (await this.#liveSession()).request(request, { signal });
    }
  }

  async #statelessReplyTo(request, signal) {
    if (this.#settings.prefersSse && request.method === "server/discover") {
      const error = { code: ProtocolErrorCode.MethodNotFound, message: "the SSE transport needs initialize" };
      return { jsonrpc: "2.0", error };
    }
    if (this.#stateless === undefined) {
      this.#stateless = this.#newSession(false);
      this.#stateless.start();
    }
    if (request.method === "tools/call") return this.#callTool(request, signal);
    const reply = this.#stateless.request(request, { signal });
    return request.method === "server/discover" ? this.#inTime(reply) : reply;
  }

  // The client may have had its list from a cache, so we may not know which headers a call needs.
  async #callTool(call, signal) {
    const send = () => this.#stateless.request(call, { signal, headers: this.#parameterHeaders.of(call.params) });
    try {
      return await send();
    } catch (error) {
      if (error.status !== 400 || error.rpcError?.code !== HEADER_MISMATCH) throw error;
    }
    const { progressToken, ..._meta } = call.params._meta ?? {};
    for (let page = 0, cursor; page === 0 || (cursor !== undefined && page < MOST_PAGES); ++page) {
      const { result } = await this.#stateless.request(ownRequest({ method: "tools/list", params: { _meta, cursor } }), { signal });
      this.#parameterHeaders.learn(result?.tools);
      cursor = result?.nextCursor ?? undefined;
    }
    return send();
  }

  #learnFrom({ method, params }, result) {
    if (method === "tools/list") this.#parameterHeaders.learn(result.tools);
    if (method === "logging/setLevel") this.#setup.set(method, { method, params });
    if (method === "resources/subscribe") this.#setup.set(params?.uri, { method, params });
    if (method === "resources/unsubscribe") this.#setup.delete(params?.uri);
  }

  async #post(message, session = this.#session) {
    if (session === undefined || session.isOver) return;
    try {
      await this.#inTime(session.post(message));
    } catch (error) {
      say(`warning: ${message.method ?? "a reply"} was not delivered, as ${describe(error)}`);
    }
  }

  // A modern server takes the end of the request's stream for its cancellation.
  async #cancel(notification) {
    const key = JSON.stringify(notification.params?.requestId);
    const open = this.#open.get(key);
    if (open === undefined) return;
    this.#open.delete(key);
    open.stream.abort();
    if (!isModern(open.request)) await this.#post(notification);
  }

  #newSession(usesSse) {
    return new Session(this.#settings.url, this.#login, usesSse, this.#write);
  }

  // Only the server's answer tells which of the two transports it has.
  async #openSession(initialize) {
    const usesSse = this.#settings.prefersSse;
    try {
      return await this.#openSessionOn(usesSse, initialize);
    } catch (error) {
      if (!suggestsOtherTransport(error)) throw error;
      return this.#openSessionOn(!usesSse, initialize).catch((second) => {
        throw second instanceof Problem && !(second instanceof HttpProblem) ? second : error;
      });
    }
  }

  async #openSessionOn(usesSse, initialize) {
    const session = (this.#opening = this.#newSession(usesSse));
    try {
      const reply = await this.#inTime(session.start().then(() => session.request(initialize)));
      if (reply.result === undefined) return reply;
      session.setProtocolVersion(reply.result.protocolVersion);
      this.#session = session;
      this.#initialize = initialize;
      return reply;
    } finally {
      this.#opening = undefined;
      if (this.#session !== session) session.close();
    }
  }

  // A stdio client has one session for life, so one that the server has lost is replaced unseen.
  async #liveSession() {
    if (this.#session.isOver) this.#renewal ??= this.#renewSession().finally(() => (this.#renewal = undefined));
    await this.#renewal;
    return this.#session;
  }

  async #renewSession() {
    const { error } = await this.#openSession(ownRequest(this.#initialize));
    if (error) throw new Problem(`${this.#settings.url.host} ended the session, and refuses a new one: ${describe(error)}`);
    await this.#post(INITIALIZED);
    for (const request of this.#setup.values()) await this.#inTime(this.#session.request(ownRequest(request)));
  }

  // The time that the user takes to log in does not count.
  #inTime(work) {
    let timer;
    const limit = new Promise((_, reject) => {
      let seconds = 0;
      timer = setInterval(() => {
        seconds = this.#login.isBusy ? 0 : seconds + 1;
        if (seconds >= HANDSHAKE_SECONDS) reject(new Problem(`${this.#settings.url.host} did not answer within ${seconds} s`));
      }, 1000);
    });
    return Promise.race([work, limit]).finally(() => clearInterval(timer));
  }
}
