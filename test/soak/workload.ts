import assert from "node:assert/strict";
import { PassThrough } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { mirrorState } from "#client/models/mirror.ts";
import type { Runtime } from "#client/runtime.ts";
import { runCommand } from "#client/terminals/run-command.ts";
import { TerminalSession } from "#client/terminals/terminal-session.ts";
import type { Account } from "../support/machine.ts";
import { waitFor } from "../support/wait.ts";

const PAUSE_MS = 15;
const numbers = (count: number) => Array.from({ length: count }, (_, index) => `${index + 1}\n`).join("");

/** Types and mutates without a break, and counts, so that anything lost or doubled shows at the end. */
export class Workload implements AsyncDisposable {
  /** How often each kind of work has been done. */
  readonly done = { typed: 0, sent: 0, piped: 0, notes: 0, terminals: 0 };
  readonly #runtime: Runtime;
  readonly #account: Account;
  readonly #resources = new DisposableStack();
  #session: TerminalSession;
  #loops: Promise<void>[] = [];
  #isRunning = false;
  #failure: unknown;
  #pids: number[];
  #projection;
  /** The last number that came back, and what has come of the next line. */
  #echo = { last: 0, rest: "" };
  /** Into and out of one `exec` of cat, which runs throughout. */
  readonly #pipe = { input: new PassThrough(), output: "" };

  static async start(runtime: Runtime, account: Account): Promise<Workload> {
    const workload = new Workload(runtime, account);
    await workload.#open();
    return workload;
  }

  private constructor(runtime: Runtime, account: Account) {
    this.#runtime = runtime;
    this.#account = account;
  }

  resume(): void {
    const runtime = this.#runtime;
    const steps = {
      // A key at a time, and without waiting for the link, as a person types.
      typed: async (count) => {
        for (const key of `${count}\n`) await this.#session.write(key);
      },
      sent: (count) => runtime.call("terminal.send", { terminal: "sent", text: `${count}\n` }),
      piped: (count) => this.#pipe.input.write(`${count}\n`),
      // A write that ran twice would find its own revision in the way.
      notes: (count) => runtime.call("notebook.write", { workspace: "home", text: `${count}`, revision: count - 1 }),
      // Twice would find the name taken, or the terminal gone.
      terminals: async () => {
        await runtime.call("terminal.create", { name: "passing", command: ["cat"] });
        await runtime.call("terminal.close", { terminal: "passing" });
      },
    };
    this.#isRunning = true;
    this.#loops = Object.entries(steps).map(async ([name, step]) => {
      try {
        for (; this.#isRunning; await sleep(PAUSE_MS)) {
          await step(this.done[name] + 1);
          this.done[name]++;
        }
      } catch (cause) {
        this.#failure ??= new Error(`The work "${name}" failed at ${this.done[name] + 1}.`, { cause });
      }
    });
  }

  /** Waits for something that needs the work to go on, and fails if the work does. */
  async during(what: string, event: Promise<unknown>): Promise<void> {
    let hasHappened = false;
    await Promise.all([event.then(() => (hasHappened = true)), this.#until(what, () => hasHappened)]);
  }

  /** Waits until every kind of work has got through to the host again. */
  async progress(): Promise<void> {
    const before = { ...this.done };
    await this.#until("the work to go on", () => {
      const hasMore = Object.keys(before).every((name) => this.done[name] > before[name]);
      return hasMore && this.#echo.last > before.typed;
    });
  }

  /** Stops working, and compares what the host has with what was asked of it. */
  async pauseAndVerify(): Promise<void> {
    this.#isRunning = false;
    await Promise.all(this.#loops);
    await this.#until("the last keys to come back", () => this.#echo.last === this.done.typed);
    for (const name of ["typed", "sent"]) {
      const read = async () => (await this.#account.tryExec(["cat", name])).stdout;
      const expected = numbers(this.done[name]);
      await this.#until(`the file "${name}" to be whole`, async () => (await read()).length >= expected.length);
      assert.equal(await read(), expected);
    }
    const piped = numbers(this.done.piped);
    await this.#until("the command's output to be whole", () => this.#pipe.output.length >= piped.length);
    assert.equal(this.#pipe.output, piped);
    const notebook = await this.#runtime.call("notebook.read", { workspace: "home" });
    assert.deepEqual(notebook, { text: `${this.done.notes}`, revision: this.done.notes });
    const terminals = await this.#runtime.call("terminal.list", {});
    assert.deepEqual(
      terminals.map(({ pid }) => pid),
      this.#pids,
    );
    const state = await this.#runtime.call("state.get", {});
    const isCurrent = () =>
      this.#projection.generation === state.generation && this.#projection.sequence >= state.sequence;
    await this.#until("the client's copy of the state to catch up", isCurrent);
    const ids = ({ collections }) => collections.terminals.map(({ id }) => id);
    assert.deepEqual(ids(this.#projection), ids(state));
    assert.deepEqual(this.#projection.collections.notebooks, state.collections.notebooks);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#isRunning = false;
    this.#resources.dispose();
    await this.#runtime[Symbol.asyncDispose]();
    await Promise.all(this.#loops);
  }

  async #open(): Promise<void> {
    this.#pids = [];
    for (const name of ["typed", "sent"]) {
      const command = ["sh", "-c", 'stty -icanon -echo && exec tee "$0"', name];
      this.#pids.push((await this.#runtime.call("terminal.create", { name, command })).pid);
      await waitFor("tee to start", async () => (await this.#account.tryExec(["test", "-e", name])).exitCode === 0);
    }
    const output = (bytes) => (this.#pipe.output += Buffer.from(bytes).toString());
    runCommand(this.#runtime, { command: ["cat"], stdin: this.#pipe.input, output }).then(
      (exitCode) => (this.#failure ??= new Error(`The command exited with ${exitCode}.`)),
      (error) => (this.#failure ??= error),
    );
    let snapshots = 0;
    const display = { output: (bytes) => this.#hear(Buffer.from(bytes).toString()), snapshot: () => snapshots++ };
    this.#session = this.#resources.use(new TerminalSession(this.#runtime, { terminal: "typed" }, display));
    this.#session.ended.then(
      ({ state }) => (this.#failure ??= new Error(`The terminal is ${state}.`)),
      (error) => (this.#failure ??= error),
    );
    this.#resources.use(mirrorState(this.#runtime, (projection) => (this.#projection = projection)));
    await this.#until("the first screen", () => snapshots > 0);
  }

  #hear(text: string): void {
    const lines = (this.#echo.rest + text).split("\r\n");
    this.#echo.rest = lines.pop();
    for (const line of lines) {
      if (line !== `${++this.#echo.last}`) this.#failure ??= new Error(`Got "${line}" for ${this.#echo.last}.`);
    }
  }

  #until(what: string, check: () => boolean | Promise<boolean>) {
    const evidence = () => JSON.stringify({ ...this.done, echo: this.#echo, state: this.#runtime.connection.state });
    return waitFor(what, () => (this.#failure ? Promise.reject(this.#failure) : check()), { evidence });
  }
}
