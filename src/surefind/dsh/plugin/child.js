// The one `surefind serve --stdio` child: started on demand, watched, and restarted with back-off.

import { parse } from "node:path";
import { frameReader } from "./frames.js";

const PROTOCOL = 1;
const MAX_REQUEST_BYTES = 4 * 1024 * 1024;
const TICK_MS = 1000;
// Patience is counted in ticks, so that a suspended or busy host does not blame the child.
const PATIENCE_TICKS = 5;
// Python loads slowly on a busy machine, or while a virus scanner looks at it.
const START_TICKS = 15;
const FIRST_BACKOFF_MS = 500;
const LONGEST_BACKOFF_MS = 60_000;

const frame = (message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;

export class Child {
  #spawn;
  #settings;
  #log;
  #process;
  #pending = new Map();
  #lastId = 0;
  #watchdog;
  #silentTicks = 0;
  #startedAt = 0;
  #backoffMs = 0;
  #restartAt = 0;
  #failure;

  constructor(subprocess, command, settings, log) {
    // The host's service keeps API keys out of the child's environment.
    this.#spawn = () =>
      subprocess.spawn({
        argv: [...command, "serve", "--stdio"],
        cwd: parse(command[0]).root || parse(process.execPath).root,
        // glibc otherwise gives each concurrent search a heap of its own, and never frees it.
        env: { MALLOC_ARENA_MAX: process.env.MALLOC_ARENA_MAX ?? "1" },
        graceMs: TICK_MS,
        stdio: { stdin: "pipe", stdout: "pipe", stderr: "inherit" },
      });
    this.#settings = settings;
    this.#log = log;
  }

  // Returns whether a child is running.
  start() {
    if (this.#process || performance.now() < this.#restartAt) return Boolean(this.#process);
    this.#startedAt = performance.now();
    try {
      this.#adopt(this.#spawn());
    } catch (error) {
      this.#fail(`the child did not start: ${error.message}`);
    }
    return Boolean(this.#process);
  }

  // Rejects at once when `signal` aborts. An error from the child carries its `code`.
  // Bytes that the child sent ahead of a result are that result's `output`, in parts.
  request(method, params, signal) {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      if (!this.start()) throw this.#failure;
      const id = ++this.#lastId;
      const line = frame({ id, method, params });
      // The child's refusal of such a request would have no id, and so end no call.
      if (Buffer.byteLength(line) > MAX_REQUEST_BYTES) throw new Error("the request is too large");
      const abort = () => {
        call.cancelled = true;
        this.notify("cancel", { id });
        reject(signal.reason);
      };
      const forget = () => signal?.removeEventListener("abort", abort);
      const call = { resolve, reject, forget, cancelled: false, ticks: 0, output: [] };
      signal?.addEventListener("abort", abort, { once: true });
      this.#pending.set(id, call);
      this.#watchdog ??= setInterval(() => this.#watch(), TICK_MS).unref();
      this.#process.stdin?.write(line);
    });
  }

  notify(method, params) {
    this.#process?.stdin?.write(frame({ method, params }));
  }

  close() {
    this.#restartAt = Number.POSITIVE_INFINITY;
    this.#end("the plugin was unloaded");
  }

  #adopt(child) {
    this.#process = child;
    this.#silentTicks = -START_TICKS;
    const fail = (reason) => this.#process === child && this.#fail(reason);
    child.done.then(
      ({ exitCode, signal }) => fail(`the child ended with ${signal ?? `exit code ${exitCode}`}`),
      (error) => fail(`the child did not start: ${error.message}`),
    );
    child.stdin?.on("error", () => {}); // `done` says why
    const read = frameReader(
      (message) => this.#receive(message),
      (id, bytes) => this.#pending.get(id)?.output.push(bytes),
    );
    child.stdout?.on("data", (chunk) => {
      if (this.#process !== child) return;
      this.#silentTicks = 0;
      try {
        read(chunk);
      } catch (error) {
        fail(`the child's output is not the protocol: ${error.message}`);
      }
    });
    const hello = { protocol: PROTOCOL, settings: this.#settings, rawOutput: true };
    this.request("initialize", hello).catch((error) =>
      fail(`the child refused to start: ${error.message}`),
    );
  }

  #receive({ id, result, error }) {
    const call = this.#pending.get(id);
    this.#pending.delete(id);
    call?.forget();
    if (error) call?.reject(Object.assign(new Error(error.message), { code: error.data.code }));
    else call?.resolve(call.output.length > 0 ? { ...result, output: call.output } : result);
  }

  #watch() {
    const calls = [...this.#pending.values()];
    if (calls.length === 0) this.#stopWatching();
    else if (++this.#silentTicks > PATIENCE_TICKS) this.#fail("the child stopped answering");
    else if (calls.some((call) => call.cancelled && ++call.ticks > PATIENCE_TICKS)) {
      this.#fail("the child did not give up a cancelled search");
    } else this.request("dsh/ping", {}).catch(() => {});
  }

  #stopWatching() {
    clearInterval(this.#watchdog);
    this.#watchdog = undefined;
    this.#silentTicks = 0;
  }

  #fail(reason) {
    const now = performance.now();
    const ranWell = now - this.#startedAt > LONGEST_BACKOFF_MS;
    const longer = Math.min(this.#backoffMs * 2, LONGEST_BACKOFF_MS);
    this.#backoffMs = ranWell ? FIRST_BACKOFF_MS : longer || FIRST_BACKOFF_MS;
    this.#restartAt = now + this.#backoffMs;
    this.#log(`${reason}; next start in ${this.#backoffMs} ms at the earliest`);
    this.#end(reason);
  }

  #end(reason) {
    this.#failure = new Error(reason);
    this.#stopWatching();
    this.#process?.stdin?.end();
    this.#process?.terminate();
    this.#process = undefined;
    for (const call of this.#pending.values()) {
      call.forget();
      call.reject(this.#failure);
    }
    this.#pending.clear();
  }
}
