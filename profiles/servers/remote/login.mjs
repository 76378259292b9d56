// Puts the user's OAuth token on each request, and gets a new one when the server asks for that.
import { computeScopeUnion, extractWWWAuthenticateParams, isStrictScopeSuperset } from "@modelcontextprotocol/client";
import { Authorization } from "./authorization.mjs";
import { NetworkProblem, request } from "./http.mjs";
import { describe, Problem, quote, say } from "./problems.mjs";

// One request may need another run's token, then a refresh, and then a wider scope.
const MOST_RENEWALS = 3;

export class Login {
  #settings;
  #saved;
  #tokens;
  #askedScope;
  #renewal;

  constructor(settings, saved) {
    this.#settings = settings;
    this.#saved = saved;
    this.#tokens = saved.read().tokens;
  }

  get isBusy() {
    return this.#renewal !== undefined;
  }

  // A request that is refused with 401 or 403 was not carried out, so it is safe to send again.
  async fetch(url, init, { mayOpenBrowser }) {
    if (this.#settings.headers.has("authorization")) return this.#fetchWithOwnHeader(url, init);
    let hasNewToken = false;
    for (let renewals = 0; ; ++renewals) {
      const token = this.#tokens?.access_token;
      const headers = new Headers(init.headers);
      if (token) headers.set("authorization", `Bearer ${token}`);
      const response = await request(this.#settings, url, { ...init, headers });
      const { error, scope, resourceMetadataUrl } = extractWWWAuthenticateParams(response);
      const lacksScope = response.status === 403 && error === "insufficient_scope";
      if (response.status !== 401 && !lacksScope) return response;
      await response.body?.cancel();
      if (token !== this.#tokens?.access_token && renewals < MOST_RENEWALS) continue;
      const host = this.#settings.url.host;
      if (lacksScope && (renewals >= MOST_RENEWALS || !(this.isBusy || isStrictScopeSuperset(scope, this.#askedScope))))
        throw new Problem(`${host} wants a wider scope than your login gave (HTTP 403)${scope ? `: ${quote(scope)}` : ""}`);
      if (!lacksScope && (renewals >= MOST_RENEWALS || hasNewToken))
        throw new Problem(`${host} refuses the token that its login has just given (HTTP 401); to start over, add '-- log-in' to this server's command, in a terminal`);
      this.#renewal ??= this.#renew({ scope, resourceMetadataUrl }, lacksScope, mayOpenBrowser).finally(() => (this.#renewal = undefined));
      hasNewToken = await this.#renewal;
    }
  }

  // Logs in whether or not a login is saved. Only a refused request says where to do that.
  async logInAnew() {
    if (this.#settings.headers.has("authorization"))
      throw new Problem("this server is sent your own Authorization header, so it needs no login");
    const response = await request(this.#settings, this.#settings.url, {
      method: "POST",
      headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
      body: JSON.stringify({ jsonrpc: "2.0", id: 0, method: "ping" }),
      signal: AbortSignal.timeout(30_000),
    });
    await response.body?.cancel();
    const { scope, resourceMetadataUrl } = extractWWWAuthenticateParams(response);
    await this.#logIn({ scope: this.#settings.scope ?? scope, resourceMetadataUrl }).catch((error) => {
      throw this.#explain(error);
    });
  }

  async #fetchWithOwnHeader(url, init) {
    const response = await request(this.#settings, url, init);
    if (response.status !== 401) return response;
    await response.body?.cancel();
    throw new Problem(`${this.#settings.url.host} refuses your Authorization header (HTTP 401); check that its key is right and has not expired`);
  }

  // Returns true if the token is new, and false if it is another run's, which may have expired too.
  async #renew(challenge, lacksScope, mayOpenBrowser) {
    const outcome = lacksScope ? undefined : await this.#saved.whileLocked(() => this.#refresh(challenge));
    if (outcome !== undefined) return outcome === "refreshed";
    if (!mayOpenBrowser) throw new Problem(`the login for ${this.#settings.url.host} has expired; try again`);
    const scope = lacksScope
      ? computeScopeUnion(this.#askedScope, this.#tokens?.scope, challenge.scope)
      : (this.#settings.scope ?? challenge.scope);
    await this.#logIn({ ...challenge, scope }).catch((error) => {
      throw this.#explain(error);
    });
    return true;
  }

  async #refresh(challenge) {
    const saved = this.#saved.read();
    if (saved.tokens?.access_token && saved.tokens.access_token !== this.#tokens?.access_token) {
      this.#tokens = saved.tokens;
      return "taken over";
    }
    if (!saved.tokens?.refresh_token) return undefined;
    const fresh = await new Authorization(this.#settings, challenge, saved).refresh().catch((error) => {
      if (error instanceof NetworkProblem) throw this.#explain(error);
      say(`warning: the login could not be refreshed: ${describe(error)}`);
    });
    if (fresh) this.#keep(fresh);
    return fresh && "refreshed";
  }

  async #logIn(challenge) {
    this.#keep(await new Authorization(this.#settings, challenge).logIn());
    this.#askedScope = challenge.scope;
    say(`logged in to ${this.#settings.url.host}`);
  }

  #keep(login) {
    this.#tokens = login.tokens;
    this.#saved.write(login);
  }

  #explain(error) {
    const host = this.#settings.url.host;
    if (error instanceof Problem) return new Problem(`the login for ${host} failed, as ${error.message}`);
    return new Problem(
      `${host} wants a key or a login (HTTP 401), and no login could be made: ${describe(error).replace(/[:.]$/, "")}. ` +
        "Give a key with --header 'Authorization: Bearer {secret:KEY}' --secret KEY, or a client that you have registered with -- --client-id ID",
    );
  }
}
