import { setTimeout as sleep } from "node:timers/promises";
import type { ClientConnection } from "@agentclientprotocol/sdk";
import { VibexError } from "#protocol/errors.ts";
import type { AgentParts } from "./agent-parts.ts";

/** What an agent may add to its timeline between two prompts. A runaway one would otherwise fill the disk. */
const MAX_TURN_BYTES = 128 * 2 ** 20;
/** How long to wait between the exit of an agent's process and the end of its output, which come in either order. */
const EXIT_LAG_MS = 3_000;

/** Notices an agent that floods, prints junk or has gone. */
export class Watchdog {
  readonly #agent: AgentParts;
  #bytesAtPrompt = 0;
  #hasJunk = false;

  constructor(agent: AgentParts) {
    this.#agent = agent;
  }

  turnStarting(): void {
    this.#bytesAtPrompt = this.#agent.log.totalBytes;
  }

  /** Resolves when the agent's next message may be read. */
  waitForRoom(): Promise<void> {
    const { log } = this.#agent;
    if (log.totalBytes - this.#bytesAtPrompt <= MAX_TURN_BYTES) return log.waitForRoom();
    throw new VibexError(
      "agent_flooded",
      `The agent wrote over ${MAX_TURN_BYTES / 2 ** 20} MiB in one turn, and was ended.`,
    );
  }

  junk(line: string): void {
    if (this.#hasJunk) return;
    this.#hasJunk = true;
    const text = "The agent printed something that is not ACP. Such lines are skipped.";
    this.#agent.transcript.notice("warning", text, line.trim());
  }

  /**
   * Resolves with why the agent is gone. It waits for the connection to close, so that the agent's last messages are
   * handled first.
   */
  async untilGone(connection: ClientConnection, exited: Promise<string>): Promise<VibexError> {
    await Promise.race([connection.closed, exited.then(() => this.#untilSilent())]);
    const reason: unknown = connection.signal.reason;
    if (reason instanceof VibexError) return reason;
    const how = await Promise.race([exited, sleep(EXIT_LAG_MS, "closed its output")]);
    return new VibexError("agent_exited", `The agent ${how}.`);
  }

  /**
   * Resolves once output has stopped. A leftover child that we cannot find may keep the agent's stdout open for ever.
   */
  async #untilSilent(): Promise<void> {
    const { log } = this.#agent;
    for (let seen = -1; seen !== log.totalBytes || log.isFull; await sleep(EXIT_LAG_MS)) seen = log.totalBytes;
  }
}
