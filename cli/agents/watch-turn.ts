import { once } from "node:events";
import { join as quoteWords } from "shlex";
import { Conversation } from "#client/agents/conversation.ts";
import type { Runtime } from "#client/runtime.ts";
import { printable } from "#node-common/printable.ts";
import type { BodyOf, TimelineEvent, TimelineItem } from "#protocol/agents/items.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import type { Cli } from "../cli.ts";
import { askUser } from "./ask-user.ts";
import { inReadingOrder, TimelineText } from "./timeline-text.ts";

export interface WatchedTurn {
  readonly target: string;
  readonly agent: string;
  readonly prompt: string;
  /** The sequence number to start after. If absent, the latest page of the timeline is shown first. */
  readonly after?: number;
  /** Asks the user nothing, and waits for another device to answer the agent's requests. */
  readonly wait?: boolean;
}

/**
 * Prints a turn until it ends, across drops, and passes the agent's requests to the user. Exiting does not stop the
 * turn.
 */
export async function watchTurn(cli: Cli, runtime: Runtime, turn: WatchedTurn): Promise<void> {
  const view = new TurnView(cli, runtime, turn);
  const conversation = new Conversation(runtime, turn.agent, turn.after);
  const ended = Promise.withResolvers<BodyOf<"end">>();
  const stop = new AbortController();
  const signal = AbortSignal.any([cli.signal, view.failure.signal, stop.signal]);
  const following = conversation.follow(signal, async ({ events, isPage }) => {
    view.noteQueue(conversation.details?.queue ?? []);
    view.show(isPage ? inReadingOrder(conversation.timeline?.items ?? []) : events);
    if (view.end) {
      ended.resolve(view.end);
      stop.abort();
    } else if (process.stdout.writableNeedDrain) await once(process.stdout, "drain");
  });
  let end: BodyOf<"end">;
  try {
    end = await Promise.race([ended.promise, following.then(() => Promise.reject(new VibexError("cancelled")))]);
  } catch (error) {
    view.finish();
    const reason = view.failure.signal.aborted ? VibexError.from(view.failure.signal.reason) : error;
    if (!hasCode(reason, "cancelled") && !cli.signal.aborted) throw reason;
    process.exitCode ??= 130;
    return cli.note(`The turn goes on. ${view.command("attach")} shows it, and ${view.command("cancel")} stops it.`);
  }
  view.finish();
  cli.print({ agent: turn.agent, prompt: turn.prompt, reason: end.reason, items: conversation.timeline?.items }, "");
  // The problem's detail is left out, because it has just been printed as part of the timeline.
  if (end.problem)
    throw VibexError.fromShape({ ...end.problem, detail: cli.options.json ? end.problem.detail : undefined });
  if (end.reason !== "end_turn") process.exitCode = 1;
}

class TurnView {
  end: BodyOf<"end"> | undefined;
  readonly failure = new AbortController();
  readonly #cli: Cli;
  readonly #runtime: Runtime;
  readonly #turn: WatchedTurn;
  readonly #text = new TimelineText();
  /** Requests of this turn that have no answer yet. */
  readonly #openRequests = new Map<number, BodyOf<"approval" | "question">>();
  #asking: { readonly id: number; readonly stop: AbortController } | undefined;
  /** Output that is held back while a question is on the screen. */
  #pendingOutput = "";
  #hasBegun: boolean;
  #wasQueued = false;

  constructor(cli: Cli, runtime: Runtime, turn: WatchedTurn) {
    this.#cli = cli;
    this.#runtime = runtime;
    this.#turn = turn;
    this.#hasBegun = turn.after === undefined;
  }

  command(name: string): string {
    return `\`${quoteWords(["vibex", "agent", name, this.#turn.target, this.#turn.agent])}\``;
  }

  noteQueue(queue: readonly { prompt: string }[]): void {
    if (this.#hasBegun || this.#wasQueued || !queue.some(({ prompt }) => prompt === this.#turn.prompt)) return;
    this.#wasQueued = true;
    this.#cli.note(`Queued behind another turn, which ${this.command("attach")} shows.`);
  }

  show(events: readonly TimelineEvent[]): void {
    for (const event of events) {
      if ("body" in event) this.#trackItem(event);
      if (this.#hasBegun) this.#pendingOutput += this.#text.of(event);
      if (this.end) break;
    }
    if (this.#asking && !this.#openRequests.has(this.#asking.id)) this.#asking.stop.abort();
    this.#flushAndAskNext();
  }

  finish(): void {
    this.#asking?.stop.abort();
    this.#openRequests.clear();
    this.#pendingOutput += this.#text.endLine();
    this.#flush();
  }

  #trackItem({ id, body }: TimelineItem): void {
    if ("prompt" in body && body.prompt === this.#turn.prompt) {
      this.#hasBegun = true;
      if (body.kind === "end") this.end = body;
    } else if ("answer" in body && this.#hasBegun) {
      if (body.answer) this.#openRequests.delete(id);
      else this.#openRequests.set(id, body);
    }
  }

  #flushAndAskNext(): void {
    if (this.#asking) return;
    this.#flush();
    const [next] = this.#openRequests;
    if (next && !this.#turn.wait && !this.end) void this.#ask(...next);
  }

  #flush(): void {
    if (!this.#pendingOutput) return;
    this.#cli.status.clear();
    // With --json, stdout is kept for the result, so the timeline goes to stderr. The user must see what they approve.
    if (!this.#cli.options.json) process.stdout.write(printable(this.#pendingOutput));
    else if (process.stderr.isTTY) process.stderr.write(printable(this.#pendingOutput));
    this.#pendingOutput = "";
  }

  async #ask(request: number, body: BodyOf<"approval" | "question">): Promise<void> {
    const stop = new AbortController();
    this.#asking = { id: request, stop };
    const noTerminalError = new VibexError(
      "answer_needed",
      `The agent waits for an answer: ${body.kind === "approval" ? body.tool.title : body.text}`,
      {
        next: `The turn goes on. Run ${this.command("approve")} or ${this.command("reject")}, and then ${this.command("attach")}.`,
      },
    );
    try {
      const answer = await askUser(body, { cli: this.#cli, noTerminalError, signal: stop.signal });
      await this.#runtime.call(
        "agent.answer",
        { agent: this.#turn.agent, request, ...answer },
        { offlineTimeoutMs: Number.POSITIVE_INFINITY },
      );
      this.#openRequests.delete(request);
    } catch (error) {
      if (hasCode(error, "invalid_input")) this.#cli.note(VibexError.from(error).message);
      else if (stop.signal.aborted || hasCode(error, "request_answered")) this.#openRequests.delete(request);
      else return this.failure.abort(error);
    }
    this.#asking = undefined;
    this.#flushAndAskNext();
  }
}
