import { randomUUID } from "node:crypto";
import type { Duplex } from "node:stream";
import { finished } from "node:stream/promises";
import { join as quoteWords } from "shlex";
import { printable } from "#node-common/printable.ts";
import { VibexError } from "#protocol/errors.ts";
import type { Link, ShellProcess } from "#tunnels/link.ts";
import { MarkedOutput } from "./marked-output.ts";
import session from "./scripts/session.sh" with { type: "text" };
import { shellDuplex } from "./shell-duplex.ts";

/** The timeout from login to the first reply. Startup files that load conda from a network home take many seconds. */
const FIRST_REPLY_TIMEOUT_MS = 20_000;
/** The timeout when no bytes move either way. A slow link can drain its buffers long after the last write. */
const SILENCE_TIMEOUT_MS = 90_000;
/** How long `sh` may take to exit once its stdin is closed. */
const EXIT_TIMEOUT_MS = 2_000;
const MAX_NOISE_CHARACTERS = 4_000;
const MAX_REPLY_BYTES = 64 * 1024 * 1024;
/** A `read` in a startup file consumes a line of our input, so send some empty lines first. */
const PADDING_LINES = "\n".repeat(8);

export interface ScriptRequest {
  readonly args?: readonly string[];
  /** The bytes for each `vibex_receive NAME BYTES` in the script: exactly as many as it asks for. */
  readonly payload?: (name: string) => AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
  readonly silenceTimeoutMs?: number;
  /** Aborting ends the shell. */
  readonly signal?: AbortSignal;
}

export interface ScriptReply {
  readonly exitCode: number;
  readonly stdout: string;
  readonly stderr: string;
}

/** One `sh` on the host. It runs scripts one at a time, and can finally be replaced by the bridge to the server. */
export class HostShell implements AsyncDisposable {
  readonly #process: ShellProcess;
  readonly #firstReplyTimeoutMs: number;
  /** Aborted, with the reason, once the shell can take no more requests. */
  readonly #unusable = new AbortController();
  #queue: Promise<unknown> = Promise.resolve();
  #hasReplied = false;
  #noise = "";
  #closing?: Promise<void>;

  /** Does not wait for the shell to answer, so the first request costs no extra round trip. */
  static async open(
    link: Pick<Link, "shell">,
    { firstReplyTimeoutMs = FIRST_REPLY_TIMEOUT_MS } = {},
  ): Promise<HostShell> {
    return new HostShell(await link.shell(), firstReplyTimeoutMs);
  }

  private constructor(process: ShellProcess, firstReplyTimeoutMs: number) {
    this.#process = process;
    this.#firstReplyTimeoutMs = firstReplyTimeoutMs;
    const { stdin, stdout, stderr } = process;
    // Stream errors are ignored, because `ended` reports the cause.
    for (const stream of [stdin, stdout, stderr]) stream.on("error", () => {});
    stderr.on("data", (chunk: Buffer) => this.#keepNoise(chunk));
    stdin.write(PADDING_LINES + session);
  }

  /** The last part of what the host printed outside any reply, mostly from startup files. */
  get noise(): string {
    return printable(this.#noise).trim();
  }

  /** False once the shell has failed, been closed or become the bridge. */
  get usable(): boolean {
    return !this.#unusable.signal.aborted;
  }

  async run(script: string, request: ScriptRequest = {}): Promise<ScriptReply> {
    const reply = await this.#enqueue("vibex_run", [script, ...(request.args ?? [])], request);
    if ("exitCode" in reply) return reply;
    throw new VibexError("internal", "A script took over the shell.");
  }

  /**
   * Replaces the shell with `vibex-server bridge`, in one round trip.
   * After `not_installed` or `server_stopped` the shell is still usable.
   */
  async becomeBridge(launcher: string): Promise<Duplex> {
    const reply = await this.#enqueue("vibex_bridge", [launcher], {});
    if ("exitCode" in reply) throw new VibexError(reply.exitCode === 127 ? "not_installed" : "server_stopped");
    return reply;
  }

  [Symbol.asyncDispose](): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  async #close(): Promise<void> {
    this.#unusable.abort(new VibexError("cancelled"));
    this.#process.stdin.end();
    this.#process.stdout.resume();
    const timer = setTimeout(() => this.#process[Symbol.dispose](), EXIT_TIMEOUT_MS);
    await this.#process.ended;
    clearTimeout(timer);
    this.#process[Symbol.dispose]();
  }

  #enqueue(command: string, words: string[], request: ScriptRequest): Promise<ScriptReply | Duplex> {
    const reply = this.#queue.then(() => this.#exchange(command, words, request));
    this.#queue = reply.catch(() => {});
    return reply;
  }

  async #exchange(command: string, words: string[], request: ScriptRequest): Promise<ScriptReply | Duplex> {
    const stop = AbortSignal.any([this.#unusable.signal, ...(request.signal ? [request.signal] : [])]);
    if (stop.aborted) throw VibexError.from(stop.reason);
    if (words.some((word) => word.includes("\0"))) throw new VibexError("invalid_input", "A value holds a NUL byte.");

    const { stdin, stdout } = this.#process;
    const marker = randomUUID();
    const output = new MarkedOutput(marker);
    const { promise, resolve, reject } = Promise.withResolvers<ScriptReply | Duplex>();
    const sections = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
    let section: Buffer[] | undefined;
    let replyBytes = 0;
    let sending = Promise.resolve();
    let settled = false;

    const silenceTimeoutMs = request.silenceTimeoutMs ?? SILENCE_TIMEOUT_MS;
    const giveUp = () => fail(this.#silenceError());
    let timer = setTimeout(giveUp, this.#hasReplied ? silenceTimeoutMs : this.#firstReplyTimeoutMs);
    const onAbort = () => fail(stop.reason);
    const settle = () => {
      settled = true;
      clearTimeout(timer);
      stop.removeEventListener("abort", onAbort);
      stdout.off("data", onData).pause();
    };
    const fail = (reason: unknown) => {
      if (settled) return;
      settle();
      const error = VibexError.from(reason);
      this.#unusable.abort(error);
      this.#process[Symbol.dispose]();
      stdout.resume();
      reject(error);
    };

    let isSendingPayload = false;
    const send = async (name: string) => {
      isSendingPayload = true;
      for await (const chunk of request.payload?.(name) ?? []) {
        if (settled) return;
        await new Promise((written) => stdin.write(chunk, written));
        if (!settled) timer.refresh();
      }
      isSendingPayload = false;
    };

    const onMarker = ([word, value = ""]: string[]) => {
      if (word === "stdout" || word === "stderr") {
        section = sections[word];
        this.#hasReplied = true;
        clearTimeout(timer);
        timer = setTimeout(giveUp, silenceTimeoutMs);
      } else if (word === "send") {
        sending = sending.then(() => send(value)).catch(fail);
      } else if (word === "bridge") {
        settle();
        this.#unusable.abort(new VibexError("internal", "The shell has become the bridge."));
        resolve(shellDuplex(this.#process, output.rest(), () => void this[Symbol.asyncDispose]()));
      } else {
        const text = (name: keyof typeof sections) => Buffer.concat(sections[name]).toString();
        const finish = () => {
          if (settled) return;
          settle();
          if (request.payload) stdin.write(`${marker}\n`);
          resolve({ exitCode: Number(value), stdout: text("stdout"), stderr: text("stderr") });
        };
        if (isSendingPayload) void sending.then(finish);
        else finish();
      }
    };

    const onData = (chunk: Buffer) => {
      output.push(chunk);
      if (section) timer.refresh();
      while (!settled) {
        const { text, words } = output.next();
        replyBytes += text.length;
        if (section) section.push(text);
        else this.#keepNoise(text);
        if (replyBytes > MAX_REPLY_BYTES) fail(this.#silenceError());
        if (!words) return;
        onMarker(words);
      }
    };

    stop.addEventListener("abort", onAbort);
    stdout.on("data", onData).resume();
    void this.#process.ended.then(async ({ failure, exitCode }) => {
      if (settled) return;
      // The last output explains why the shell ended, and may not have arrived yet.
      if (!failure) await Promise.allSettled([finished(stdout), finished(this.#process.stderr)]);
      this.#keepNoise(output.rest());
      fail(failure ?? this.#endedError(exitCode));
    });
    // With the braces, `sh` runs nothing if the request is cut short.
    stdin.write(`{ ${quoteWords([command, marker, ...words])}${request.payload ? "; vibex_expect_marker" : ""}; }\n`);
    return promise;
  }

  #keepNoise(chunk: Buffer): void {
    this.#noise = (this.#noise + chunk.toString()).slice(-MAX_NOISE_CHARACTERS);
  }

  #silenceError(): VibexError {
    return new VibexError(this.#hasReplied ? "host_stalled" : "shell_taken_over", undefined, { detail: this.noise });
  }

  #endedError(exitCode: number | undefined): VibexError {
    const how = exitCode === undefined ? "" : ` with code ${exitCode}`;
    return this.#hasReplied
      ? new VibexError("link_lost", `The shell on the host ended${how}.`, { detail: this.noise })
      : new VibexError("command_not_run", `The host let you in, but the session ended${how} without running sh.`, {
          detail: this.noise,
        });
  }
}
