// One run of the SDK's OAuth flow, which refreshes a login or makes a new one.
import { randomUUID } from "node:crypto";
import { auth, discoverAuthorizationServerMetadata, IssuerMismatchError } from "@modelcontextprotocol/client";
import { callbackUrl, visitLoginPage } from "./callback.mjs";
import { NetworkProblem, request } from "./http.mjs";
import { Problem, quote } from "./problems.mjs";

const REQUEST_MS = 30_000;

export class Authorization {
  #settings;
  #challenge;
  #held;
  #networkProblem;

  // `challenge` has the `scope` and `resourceMetadataUrl` that the server asked for, if any.
  constructor(settings, challenge, saved = {}) {
    this.#settings = settings;
    this.#challenge = challenge;
    const given = settings.clientId && { client_id: settings.clientId, client_secret: settings.clientSecret };
    this.#held = { tokens: saved.tokens, client: given ? { ...given, issuer: saved.tokens?.issuer } : saved.client };
  }

  // These two return what is to be saved. The first returns nothing if the user must log in again.
  async refresh() {
    return (await this.#run()) === "AUTHORIZED" ? this.#result() : undefined;
  }

  // A client is registered for each login, as its callback has another port each time.
  async logIn() {
    const { wantedPort, callbackPort } = this.#settings;
    if (wantedPort && wantedPort !== callbackPort)
      throw new Problem(`port ${wantedPort} of your machine was in use when this server started; stop what uses it, and start again`);
    await this.#run();
    const { link } = this.#held;
    if (link.protocol !== "https:" && link.protocol !== "http:") throw new Problem("its login page is not an http or https URL");
    const query = await visitLoginPage(link, callbackPort);
    if (!query.has("code")) throw new Problem(`it was refused (${quote(query.get("error") ?? "no reason was given")})`);
    await this.#run({ authorizationCode: query.get("code"), iss: query.get("iss") ?? undefined });
    return this.#result();
  }

  // A client that the user has named stays out of the file, with its secret.
  #result() {
    return { tokens: this.#held.tokens, client: this.#settings.clientId ? undefined : this.#held.client };
  }

  // The SDK goes on to guess, or to a new login, when a request fails. That would hide the cause.
  async #run(more = {}) {
    const options = { serverUrl: this.#settings.url, ...this.#challenge, fetchFn: (url, init) => this.#fetch(url, init), ...more };
    const outcome = await auth(this.#provider(), options)
      .catch((error) => this.#runWithOwnIssuer(error, options))
      .catch((error) => {
        throw this.#networkProblem ?? this.#withoutQuery(error);
      });
    if (outcome !== "AUTHORIZED" && this.#networkProblem) throw this.#networkProblem;
    return outcome;
  }

  // The SDK may repeat the server's URL in an error, and its query may hold a key.
  #withoutQuery(error) {
    const { search } = this.#settings.url;
    return search && error.message?.includes(search) ? new Error(error.message.replaceAll(search, "")) : error;
  }

  // A server of revision 2025-03-26 has its metadata at its root, even if its issuer has a path.
  // The SDK refuses that, but a server that names itself can't be passing for another.
  async #runWithOwnIssuer(error, options) {
    const { origin } = this.#settings.url;
    if (!(error instanceof IssuerMismatchError) || error.kind !== "metadata" || error.expected !== `${origin}/`) throw error;
    const metadata = await discoverAuthorizationServerMetadata(origin, { fetchFn: options.fetchFn, skipIssuerValidation: true });
    if (!metadata?.issuer.startsWith(`${origin}/`)) throw error;
    this.#held.discovery = { authorizationServerUrl: origin, authorizationServerMetadata: metadata };
    return auth(this.#provider(), options);
  }

  async #fetch(url, init) {
    try {
      return await request(this.#settings, url, { ...init, signal: AbortSignal.timeout(REQUEST_MS) });
    } catch (error) {
      if (error instanceof NetworkProblem) this.#networkProblem ??= error;
      throw error;
    }
  }

  #provider() {
    const held = this.#held;
    const redirectUrl = callbackUrl(this.#settings.callbackPort);
    return {
      redirectUrl,
      clientMetadata: {
        client_name: "mcp-box",
        redirect_uris: [redirectUrl],
        grant_types: ["authorization_code", "refresh_token"],
        response_types: ["code"],
        token_endpoint_auth_method: "none",
      },
      sdkLogger: {},
      state: () => randomUUID(),
      clientInformation: () => held.client,
      saveClientInformation: (client) => void (held.client = client),
      tokens: () => held.tokens,
      saveTokens: (tokens) => void (held.tokens = tokens),
      codeVerifier: () => held.verifier,
      saveCodeVerifier: (verifier) => void (held.verifier = verifier),
      discoveryState: () => held.discovery,
      saveDiscoveryState: (discovery) => void (held.discovery = discovery),
      redirectToAuthorization: (link) => void (held.link = link),
      invalidateCredentials: (what) => void (what === "tokens" && delete held.tokens),
    };
  }
}
