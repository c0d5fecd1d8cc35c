import { openSync } from "node:fs";
import type { Readable, Writable } from "node:stream";
import { ReadStream } from "node:tty";
import { printable } from "#node-common/printable.ts";
import { VibexError } from "#protocol/errors.ts";
import type { HostKeyQuestion, LoginQuestion, Prompter } from "#tunnels/link.ts";
import type { StatusLine } from "./status-line.ts";

const MAX_REMEMBERED_NOTICES = 100;

type Clack = typeof import("@clack/prompts");
type Ask<Answer> = (clack: Clack, streams: { input: Readable; output: Writable }) => Promise<Answer>;

/** Something that is using the whole terminal, such as a remote shell, and can release it while a question is asked. */
export interface TerminalHolder {
  release(): Disposable;
  notice(text: string): void;
}

/** Asks the user questions on the terminal. Without a terminal, a question fails with an error. */
export class Questions implements Prompter {
  holder: TerminalHolder | undefined;
  readonly #status: StatusLine;
  readonly #shownNotices = new Set<string>();

  constructor(status: StatusLine) {
    this.#status = status;
  }

  notice = (text: string): void => {
    // A reconnect sends the same banner again. Do not interrupt the user's shell to repeat it.
    if (this.holder && this.#shownNotices.has(text)) return;
    if (this.#shownNotices.size < MAX_REMEMBERED_NOTICES) this.#shownNotices.add(text);
    if (this.holder) return this.holder.notice(text);
    this.#status.clear();
    process.stderr.write(`${printable(text).trimEnd()}\n`);
  };

  trustHostKey({ host, keyType, fingerprint }: HostKeyQuestion, signal?: AbortSignal): Promise<boolean> {
    const facts = `${host} is not a known host. Its ${keyType} key has the fingerprint\n${fingerprint}`;
    const next = "Run the command in a terminal, or connect once with ssh, and check the fingerprint.";
    return this.run(new VibexError("answer_needed", facts.replace("\n", " "), { next }), async (clack, streams) => {
      clack.log.warn(facts, streams);
      const answer = await clack.text({ ...streams, signal, message: "Trust it and connect? (yes/no)" });
      return typeof answer === "string" ? /^y(es)?$/i.test(answer.trim()) || answer.trim() === fingerprint : answer;
    });
  }

  ask({ host, prompt, secret }: LoginQuestion, signal?: AbortSignal): Promise<string> {
    const message = printable(prompt).trim();
    const next = "Run the command in a terminal, or set up a key in your SSH agent.";
    return this.run(new VibexError("answer_needed", `${host} asks: ${message}`, { next }), (clack, streams) =>
      (secret ? clack.password : clack.text)({ ...streams, signal, message }),
    );
  }

  async confirm(question: string): Promise<void> {
    const message = printable(question);
    const noTerminalError = new VibexError("answer_needed", message, {
      next: "Add --yes to confirm, or run it in a terminal.",
    });
    const isYes = await this.run(noTerminalError, (clack, streams) =>
      clack.confirm({ ...streams, message, initialValue: false }),
    );
    if (!isYes) throw new VibexError("cancelled", "Nothing was changed.");
  }

  /** Runs any prompt of the prompt library. Throws `noTerminalError` if there is no terminal. */
  async run<Answer>(noTerminalError: VibexError, ask: Ask<Answer>): Promise<Exclude<Answer, symbol>> {
    using resources = new DisposableStack();
    const input = process.stderr.isTTY ? openKeyboard(resources) : undefined;
    if (!input) throw noTerminalError;
    const clack = await import("@clack/prompts");
    this.#status.clear();
    resources.use(this.holder?.release());
    const answer = await ask(clack, { input, output: process.stderr });
    if (typeof answer === "symbol") throw new VibexError("cancelled");
    return answer as Exclude<Answer, symbol>;
  }
}

/** Opens the terminal's keyboard even when stdin is a pipe, as ssh does. */
function openKeyboard(resources: DisposableStack): Readable | undefined {
  if (process.stdin.isTTY) return process.stdin;
  try {
    const device = openSync(process.platform === "win32" ? "\\\\.\\CONIN$" : "/dev/tty", "r+");
    return resources.adopt(new ReadStream(device), (stream) => stream.destroy());
  } catch {
    return undefined;
  }
}
