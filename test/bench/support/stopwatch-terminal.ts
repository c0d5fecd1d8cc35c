import { writeSync } from "node:fs";
import { spawn } from "node-pty";
import type { SshWorld } from "../../support/world.ts";

const TIMEOUT_MS = 120_000;

/** A PTY with no emulator behind it, so that it costs every contender the same and next to nothing. */
export class StopwatchTerminal implements AsyncDisposable {
  readonly #pty;
  readonly #exited: Promise<unknown>;
  #recent = "";
  #waiting?: { text: string; found: () => void };

  static vibex({ client }: Pick<SshWorld, "client">, args: string[]) {
    return new StopwatchTerminal(process.execPath, client.cliArguments(args), client.env);
  }

  /** `vibex shell`, once it shows a prompt. */
  static async shell(world: SshWorld, name = "main") {
    const terminal = StopwatchTerminal.vibex(world, ["shell", world.alias, name]);
    await terminal.time("", "$ ");
    return terminal;
  }

  static ssh({ client, alias }: SshWorld, command: string[] = []) {
    return new StopwatchTerminal("ssh", ["-F", client.configFile, "-t", alias, ...command], client.env);
  }

  constructor(file: string, args: string[], env: Record<string, string | undefined>) {
    this.#pty = spawn(file, args, { name: "xterm-256color", cols: 80, rows: 24, env });
    this.#exited = new Promise((resolve) => this.#pty.onExit(resolve));
    this.#pty.onData((data) => {
      this.#recent = this.#recent.slice(-200) + data;
      if (this.#waiting && this.#recent.includes(this.#waiting.text)) this.#waiting.found();
    });
  }

  /** Types, and gives the milliseconds until the text is written. */
  time(keys: string, text: string): Promise<number> {
    this.#recent = "";
    return new Promise((resolve, reject) => {
      const timer = setTimeout(
        () => reject(new Error(`No ${text} after: ${JSON.stringify(this.#recent)}`)),
        TIMEOUT_MS,
      );
      const start = performance.now();
      const found = () => {
        this.#waiting = undefined;
        resolve(performance.now() - start);
        clearTimeout(timer);
      };
      this.#waiting = { text, found };
      this.type(keys);
    });
  }

  /** Past node-pty's own write, which takes a turn in the thread pool. */
  type(keys: string): void {
    if (keys) writeSync(Reflect.get(this.#pty, "fd"), keys);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#pty.kill("SIGTERM");
    await this.#exited;
  }
}

/** Round trips of single keys at a shell's prompt, at a typist's pace. */
export async function echoTimes(terminal: StopwatchTerminal, count: number, pauseMs = 15): Promise<number[]> {
  const times = [];
  for (let key = 0; key < count; key++) {
    times.push(await terminal.time("Q", "Q"));
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
  }
  await terminal.time("\x15echo cleared-$((1+1))\r", "cleared-2");
  return times;
}
