import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import type { AnyMessage, Stream } from "@agentclientprotocol/sdk";
import { AGENT_VARIABLE, endProcessTree } from "../../host/process-tree.ts";
import type { AgentLaunch } from "../../keeper-api/agents.ts";
import type { ParserPool } from "../parsers/parser-pool.ts";
import { spawnChild } from "../spawn-child.ts";
import { type Reading, readMessages } from "./message-reader.ts";
import { OpenRequests } from "./open-requests.ts";

const STDERR_CHARACTERS = 4_000;
const STDERR_LINES = 30;
/** How long an agent's output may hold the keeper's one thread, which keystrokes also need. */
const SLICE_MS = 0.25;
/** A flood is read for only this much of the time. A keeper that never sleeps is the last to get a busy CPU back. */
const BUSY_SHARE = 1 / 8;
const MAX_REST_MS = 4;
/** Stderr is read no faster than one pipeful in this time, so that a flood of it costs next to nothing. */
const STDERR_PAUSE_MS = 5;
const TOO_LARGE = { code: -32_600, message: "The message was too large for Vibex Remote to read." };

export interface ProcessListener {
  /** The next message is read only once this has resolved. */
  room(): Promise<void>;
  /** Text on stderr, or a line on stdout that is no message. */
  printed(text: string, isJunk: boolean): void;
  /** A message broke its budget of time or memory, and was left out. */
  skipped(): void;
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
  readonly #requests = new OpenRequests();
  readonly #ended = new AbortController();
  #stderr = "";
  #ending: Promise<void> | undefined;

  constructor({ id, file, args, cwd, env }: AgentLaunch, listener: ProcessListener, parsers: ParserPool) {
    const options = { cwd, env: { ...env, [AGENT_VARIABLE]: id }, detached: true };
    const child = spawnChild<ChildProcessWithoutNullStreams>(file, args, {
      ...options,
      stdio: ["pipe", "pipe", "pipe"],
    });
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
    const messages = this.#messages(parsers);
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
      writable: new WritableStream({ write: (message) => this.#write(message) }),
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
      this.#ended.abort();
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

  async #write(message: AnyMessage): Promise<void> {
    await new Promise((done) => this.#child.stdin.write(`${JSON.stringify(message)}\n`, done));
    if (!("method" in message)) this.#requests.answered(message.id);
  }

  /** Gives the message to pass to the SDK, if there is one. */
  #take(reading: Reading): AnyMessage | undefined {
    if ("message" in reading) {
      const { message, bytes } = reading;
      if ("method" in message && "id" in message) this.#requests.add(message.id, bytes);
      return message;
    }
    if ("junk" in reading) {
      if (reading.junk.trim()) this.#note(`${reading.junk}\n`, true);
      return undefined;
    }
    this.#listener.skipped();
    const { id, hasMethod } = reading.skipped;
    if (id === undefined) return undefined;
    const failure = { jsonrpc: "2.0", id, error: TOO_LARGE } as const;
    if (!hasMethod) return failure;
    this.#requests.add(id, 0);
    void this.#write(failure);
    return undefined;
  }

  async *#messages(parsers: ParserPool): AsyncGenerator<AnyMessage, void> {
    let slice = { start: performance.now(), busyMs: 0 };
    for await (const reading of readMessages(this.#child.stdout, parsers)) {
      const start = performance.now();
      const message = this.#take(reading);
      if (message) yield message;
      await this.#requests.room(this.#ended.signal);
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
