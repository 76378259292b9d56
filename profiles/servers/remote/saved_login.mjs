// Keeps the OAuth client and its tokens in the box's lasting home. Several runs may share that.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

// A lock that has not been touched for this long belongs to a run that was killed.
const STALE_MS = 10_000;

export class SavedLogin {
  #file;

  constructor(home) {
    this.#file = `${home}/login.json`;
  }

  // Returns {client, tokens}. A file that is missing or damaged only means a new login.
  read() {
    try {
      return JSON.parse(fs.readFileSync(this.#file, "utf8")) ?? {};
    } catch {
      return {};
    }
  }

  write({ client, tokens }) {
    const draft = `${this.#file}.${randomUUID()}`;
    fs.writeFileSync(draft, JSON.stringify({ client, tokens }), { mode: 0o600, flush: true });
    fs.renameSync(draft, this.#file);
  }

  remove() {
    fs.rmSync(this.#file, { force: true });
  }

  // A refresh token may be good for one use, and a second use can end the whole login.
  async whileLocked(work) {
    const lock = `${this.#file}.lock`;
    const unlock = () => fs.rmSync(lock, { recursive: true, force: true });
    while (fs.mkdirSync(lock, { recursive: true }) === undefined) {
      if (Date.now() - fs.statSync(lock, { throwIfNoEntry: false })?.mtimeMs > STALE_MS) unlock();
      await sleep(100);
    }
    const heartbeat = setInterval(() => fs.utimes(lock, new Date(), new Date(), () => {}), STALE_MS / 5);
    try {
      return await work();
    } finally {
      clearInterval(heartbeat);
      unlock();
    }
  }
}
