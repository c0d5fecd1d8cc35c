import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { type AnyMessage, DEFAULT_MAX_MESSAGE_BYTES, type Stream } from "@agentclientprotocol/sdk";
import { VibexError } from "#protocol/errors.ts";
import { stdioWithoutPtys } from "../pty-masters.ts";
import type { AgentLaunch } from "./api.ts";
import { AGENT_VARIABLE, endProcessTree } from "./process-tree.ts";

const STDERR_CHARACTERS = 4_000;
const STDERR_LINES = 30;
/** How long an agent's output may hold the keeper's one thread, which keystrokes also need. */
const SLICE_MS = 0.25;
/** A flood is read for only this much of the time. A keeper that never sleeps is the last to get a busy CPU back. */
const BUSY_SHARE = 1 / 8;
const MAX_REST_MS = 4;
/** Stderr is read no faster than one pipeful in this time, so that a flood of it costs next to nothing. */
const STDERR_PAUSE_MS = 5;
const NEWLINE = 10;

export interface ProcessListener {
  /** The next message is read only once this has resolved. */
  room(): Promise<void>;
  /** Text on stderr, or a line on stdout that is no message. */
  printed(text: string, isJunk: boolean): void;
}

/**
 * An agent's process, as a stream of messages. The SDK's own framing reads without limit and drops junk unseen, and
 * here an agent must wait for a slow server, and its junk is the best clue to what is wrong.
 */
export class AgentProcess {
  readonly stream: Stream;
  /** Resolves with how it ended, in words. */
  readonly exited: Promise<string>;
  readonly #id: string;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #listener: ProcessListener;
  readonly #stderrRead: Promise<void>;
  #stderr = "";
  #ending: Promise<void> | undefined;

  constructor({ id, file, args, cwd, env }: AgentLaunch, listener: ProcessListener) {
    const options = { cwd, env: { ...env, [AGENT_VARIABLE]: id }, detached: true, stdio: stdioWithoutPtys() };
    // The first three are pipes, which the types see only where there are no more.
    const child = spawn(file, args, options) as ChildProcessWithoutNullStreams;
    this.#id = id;
    this.#child = child;
    this.#listener = listener;
    this.exited = new Promise((resolve) => {
      child.on("error", (error) => resolve(`could not be started (${error.message})`));
      child.on("exit", (code, signal) => resolve(signal ? `was ended by ${signal}` : `exited with code ${code}`));
    });
    // What it left behind would hold the pipes open, and hide that it has gone.
    void this.exited.then(() => this.end());
    child.stdin.on("error", () => {});
    this.#stderrRead = this.#readStderr().catch(() => {});
    const messages = this.#messages();
    this.stream = {
      readable: new ReadableStream(
        {
          async pull(controller) {
            const { done, value } = await messages.next();
            if (done) controller.close();
            else controller.enqueue(value);
          },
        },
        { highWaterMark: 0 },
      ),
      writable: new WritableStream({
        write: (message) => new Promise((done) => void child.stdin.write(`${JSON.stringify(message)}\n`, () => done())),
      }),
    };
  }

  get pid(): number | null {
    return this.#child.pid ?? null;
  }

  /** The last that it printed besides messages. */
  get stderr(): string {
    const text = this.#stderr.length < STDERR_CHARACTERS ? this.#stderr : this.#stderr.replace(/^\S+/, "…");
    return stripVTControlCharacters(text).trim().split("\n").slice(-STDERR_LINES).join("\n");
  }

  /** Ends its whole tree. What it had written can still be read. */
  end(): Promise<void> {
    this.#ending ??= (async () => {
      await endProcessTree(this.#id, this.#child.pid);
      this.#child.stdin.destroy();
      await Promise.race([this.#stderrRead, sleep(500)]);
    })();
    return this.#ending;
  }

  release(): void {
    this.#child.stdout.destroy();
    this.#child.stderr.destroy();
  }

  async #readStderr(): Promise<void> {
    for await (const text of this.#child.stderr.setEncoding("utf8") as AsyncIterable<string>) {
      this.#note(text, false);
      await sleep(STDERR_PAUSE_MS);
    }
  }

  #note(text: string, isJunk: boolean): void {
    this.#stderr = (this.#stderr + text).slice(-STDERR_CHARACTERS);
    this.#listener.printed(text, isJunk);
  }

  async *#messages(): AsyncGenerator<AnyMessage, void> {
    let slice = { start: performance.now(), busyMs: 0 };
    for await (const line of linesOf(this.#child.stdout)) {
      const start = performance.now();
      const message = parseMessage(line);
      if (message) yield message;
      else if (line.trim()) this.#note(`${line.slice(0, STDERR_CHARACTERS)}\n`, true);
      await this.#listener.room();
      const now = performance.now();
      slice.busyMs += now - start;
      if (slice.busyMs < SLICE_MS) continue;
      const restMs = Math.min(MAX_REST_MS, slice.busyMs / BUSY_SHARE - (now - slice.start));
      const isFlooding = this.#child.stdout.readableLength > 0;
      await (isFlooding && restMs >= 1 ? sleep(restMs) : nextTurn());
      slice = { start: performance.now(), busyMs: 0 };
    }
  }
}

async function* linesOf(source: AsyncIterable<Buffer>): AsyncGenerator<string, void> {
  const parts: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of source) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; start = end + 1, end = chunk.indexOf(NEWLINE, start)) {
      yield Buffer.concat([...parts.splice(0), chunk.subarray(start, end)]).toString();
      bytes = 0;
    }
    parts.push(chunk.subarray(start));
    bytes += chunk.length - start;
    if (bytes > DEFAULT_MAX_MESSAGE_BYTES) {
      throw new VibexError(
        "agent_flooded",
        `The agent wrote a line of over ${DEFAULT_MAX_MESSAGE_BYTES / 2 ** 20} MiB.`,
      );
    }
  }
  yield Buffer.concat(parts).toString();
}

function parseMessage(line: string): AnyMessage | undefined {
  const text = line.trim();
  if (!text.startsWith("{")) return undefined;
  try {
    const message = JSON.parse(text) as Partial<AnyMessage>;
    return message.jsonrpc === "2.0" ? (message as AnyMessage) : undefined;
  } catch {
    return undefined;
  }
}
