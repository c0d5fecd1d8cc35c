import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import type { ContentBlock } from "@agentclientprotocol/sdk";
import type { BodyOf } from "#protocol/agents/items.ts";
import type { PromptContent } from "#protocol/contract/agents.ts";
import { VibexError } from "#protocol/errors.ts";
import type { AgentParts } from "./agent-parts.ts";
import type { Requests } from "./requests.ts";

const MAX_QUEUED_PROMPTS = 20;
/** The queue's text is limited because it is sent with every status. */
const MAX_QUEUED_CHARACTERS = 1_000_000;
const REMEMBERED_PROMPTS = 1000;
/** How long an agent gets to stop its turn, unless its own timeout (`patienceMs`) is shorter. */
const CANCEL_MS = 15_000;
/**
 * How long to wait for stderr after a failure. It is a separate pipe, so the explanation may arrive just after the
 * failure.
 */
const STDERR_LAG_MS = 25;
const STOP_REASONS = ["end_turn", "max_tokens", "max_turn_requests", "refusal", "cancelled"] as const;

export type Prompt = PromptContent & { readonly prompt: string };

interface Turn {
  readonly prompt: string;
  readonly silence: NodeJS.Timeout;
  cancelDeadline?: NodeJS.Timeout;
}

export interface TurnHooks {
  /** Returns the blocks to send before the prompt's own. */
  starting(prompt: Prompt): ContentBlock[];
  failed(problem: VibexError): void;
}

/** Sends prompts one at a time, each exactly once. */
export class Turns {
  current: Turn | undefined;
  readonly queue: Prompt[] = [];
  readonly #agent: AgentParts;
  readonly #requests: Requests;
  readonly #hooks: TurnHooks;
  /** The timeline's sequence when each prompt was taken. */
  readonly #taken = new Map<string, number>();
  #isOpen = false;

  constructor(agent: AgentParts, requests: Requests, hooks: TurnHooks) {
    this.#agent = agent;
    this.#requests = requests;
    this.#hooks = hooks;
  }

  takenAt(prompt: string): number | undefined {
    return this.#taken.get(prompt);
  }

  add(prompt: Prompt): number {
    const characters = this.queue.reduce((sum, { text }) => sum + text.length, prompt.text.length);
    if (this.queue.length >= MAX_QUEUED_PROMPTS || characters > MAX_QUEUED_CHARACTERS) {
      throw new VibexError("agent_limit", `The queue holds ${MAX_QUEUED_PROMPTS} prompts, and a million characters.`);
    }
    const after = this.#agent.transcript.sequence;
    this.#taken.set(prompt.prompt, after);
    const [oldest] = this.#taken.keys();
    if (oldest !== undefined && this.#taken.size > REMEMBERED_PROMPTS) this.#taken.delete(oldest);
    this.queue.push(prompt);
    this.#next();
    return after;
  }

  /** Lets prompts go to the agent. */
  open(): void {
    this.#isOpen = true;
    this.#next();
  }

  /** Ends the turn without the agent, and holds back all prompts until `open`. */
  close(problem?: VibexError): void {
    this.#isOpen = false;
    this.#finish(this.current, problem ? { reason: "failed", problem: problem.toJSON() } : { reason: "cancelled" });
    this.#drop(this.queue);
  }

  cancel(prompt?: string): void {
    this.#drop(this.queue.filter((queued) => queued.prompt === (prompt ?? queued.prompt)));
    const turn = this.current;
    if (!turn || turn.cancelDeadline || turn.prompt !== (prompt ?? turn.prompt)) return;
    const { acp, sessionId, launch } = this.#agent;
    turn.cancelDeadline = setTimeout(
      () =>
        void this.#agent.end(
          new VibexError("agent_unresponsive", "The agent did not stop its turn, and was ended.", {
            remedy: { id: "resume_agent" },
          }),
        ),
      Math.min(CANCEL_MS, launch.patienceMs),
    );
    acp.notify("session/cancel", { sessionId }).catch(() => {});
    this.#requests.withdrawAll();
  }

  noteActivity(): void {
    this.current?.silence.refresh();
  }

  #next(): void {
    this.#agent.log.statusChanged();
    const prompt = this.#isOpen && !this.current ? this.queue.shift() : undefined;
    if (!prompt) return;
    const turn = {
      prompt: prompt.prompt,
      silence: setTimeout(() => this.#noteSilence(), this.#agent.launch.patienceMs),
    };
    this.current = turn;
    this.#show(prompt);
    void this.#run(turn, prompt);
  }

  async #run(turn: Turn, prompt: Prompt): Promise<void> {
    const { acp, sessionId, transcript } = this.#agent;
    const blocks = [...this.#hooks.starting(prompt), ...toBlocks(prompt)];
    transcript.hasOutput = false;
    try {
      const { stopReason } = await acp.request("session/prompt", { sessionId, prompt: blocks });
      const reason = turn.cancelDeadline
        ? "cancelled"
        : (STOP_REASONS.find((name) => name === stopReason) ?? "end_turn");
      // A turn with no output is an error, except after a slash command, which may print nothing.
      if (reason === "end_turn" && !transcript.hasOutput && !prompt.text.startsWith("/"))
        throw new VibexError("agent_empty_turn");
      this.#finish(turn, { reason });
    } catch (thrown) {
      await sleep(STDERR_LAG_MS);
      const problem = this.#agent.explain(thrown);
      // If the process has exited, `LiveAgent.end` finishes the turn with the real reason.
      if (problem.code === "agent_exited" || turn !== this.current) return;
      if (turn.cancelDeadline) this.#finish(turn, { reason: "cancelled" });
      else {
        this.#finish(turn, { reason: "failed", problem: problem.toJSON() });
        // Drop the queued prompts, because the user queued them on the assumption that this turn would succeed.
        this.#drop(this.queue);
        this.#hooks.failed(problem);
      }
    }
    this.#next();
  }

  #finish(turn: Turn | undefined, end: Pick<BodyOf<"end">, "reason" | "problem">): void {
    if (!turn || turn !== this.current) return;
    clearTimeout(turn.silence);
    clearTimeout(turn.cancelDeadline);
    this.current = undefined;
    this.#requests.withdrawAll();
    this.#agent.transcript.endTurn({ prompt: turn.prompt, ...end });
  }

  /** Removes prompts from the queue. Their text stays in the timeline, so that the user can send them again. */
  #drop(prompts: readonly Prompt[]): void {
    for (const prompt of prompts.slice()) {
      this.queue.splice(this.queue.indexOf(prompt), 1);
      this.#show(prompt);
      this.#agent.transcript.put({ kind: "end", prompt: prompt.prompt, reason: "unsent" });
      this.#agent.log.statusChanged();
      // Start a new batch, because the images of several prompts would not fit in one.
      if (prompt.images.length > 0) this.#agent.log.seal();
    }
  }

  #show({ prompt, text, files, images }: Prompt): void {
    const { transcript } = this.#agent;
    transcript.put({
      kind: "prompt",
      prompt,
      text,
      files,
      images: images.flatMap((image) => transcript.keepImage(image) ?? []),
    });
  }

  #noteSilence(): void {
    const { transcript, launch, stderr } = this.#agent;
    if (this.#requests.list().length > 0 || transcript.hasRunningTool || this.#agent.log.isFull)
      return this.noteActivity();
    transcript.notice(
      "warning",
      `The agent has sent nothing for ${launch.patienceMs / 1000} s. Cancel the turn if it is stuck.`,
      stderr,
    );
  }
}

function toBlocks({ text, files, images }: Prompt): ContentBlock[] {
  return [
    ...(text ? [{ type: "text", text } as const] : []),
    ...files.map((file) => ({ type: "resource_link", name: basename(file), uri: pathToFileURL(file).href }) as const),
    ...images.map((image) => ({ type: "image", ...image }) as const),
  ];
}
