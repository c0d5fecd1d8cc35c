import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { setTimeout as sleep, setImmediate as yieldToEventLoop } from "node:timers/promises";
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
/** How long an agent's output may block the keeper's event loop, which also carries keystrokes. */
const SLICE_MS = 0.25;
/**
 * The share of time spent reading an agent that floods. On a busy CPU, the scheduler runs a process that never sleeps
 * last.
 */
const BUSY_SHARE = 1 / 8;
const MAX_PAUSE_MS = 4;
/** The pause after each read of stderr, so that a flood of it costs almost no CPU. */
const STDERR_PAUSE_MS = 5;
const TOO_LARGE = { code: -32_600, message: "The message was too large for Vibex Remote to read." };

export interface ProcessListener {
  /** The next message is read only once this has resolved. */
  waitForRoom(): Promise<void>;
  /** Text on stderr, or junk: a line on stdout that is not a JSON-RPC message. */
  printed(text: string, isJunk: boolean): void;
  /** A message broke its budget of time or memory, and was left out. */
  skipped(): void;
}

/**
 * An agent's process, as a stream of messages. This replaces the SDK's own framing, which has no backpressure and
 * silently drops lines that are not messages. We need the agent to wait for a slow server, and those lines are the best
 * clue when something is wrong.
 */
export class AgentProcess {
  readonly stream: Stream;
  /** Resolves with a phrase that says how the process ended, such as "exited with code 1". */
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
    // End the agent's leftover children too. They would keep its pipes open, and so hide that it has exited.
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

  /** The end of the agent's stderr and junk lines. */
  get stderr(): string {
    const text = this.#stderr.length < STDERR_CHARACTERS ? this.#stderr : this.#stderr.replace(/^\S+/, "…");
    return stripVTControlCharacters(text).trim().split("\n").slice(-STDERR_LINES).join("\n");
  }

  /** Ends the agent and all of its descendants. Output that it has already written can still be read. */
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

  /** Returns the message to pass to the SDK, if there is one. */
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
      await this.#requests.waitForRoom(this.#ended.signal);
      await this.#listener.waitForRoom();
      const now = performance.now();
      slice.busyMs += now - start;
      if (slice.busyMs < SLICE_MS) continue;
      const pauseMs = Math.min(MAX_PAUSE_MS, slice.busyMs / BUSY_SHARE - (now - slice.start));
      const isFlooding = this.#child.stdout.readableLength > 0;
      await (isFlooding && pauseMs >= 1 ? sleep(pauseMs) : yieldToEventLoop());
      slice = { start: performance.now(), busyMs: 0 };
    }
  }
}
