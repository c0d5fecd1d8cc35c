import {
  type AgentCapabilities,
  type ClientConnection,
  type ClientContext,
  type ContentBlock,
  client,
  type SessionNotification,
} from "@agentclientprotocol/sdk";
import type { Access } from "#protocol/contract/agents.ts";
import { VibexError } from "#protocol/errors.ts";
import type { AgentLaunch, AgentStatus, TerminalSignIn } from "../../keeper-api/agents.ts";
import type { ParserPool } from "../parsers/parser-pool.ts";
import type { AgentParts } from "./agent-parts.ts";
import { AgentProcess } from "./agent-process.ts";
import { EventLog } from "./event-log.ts";
import { canResume, initialize, isSignedOut, openSession } from "./open-session.ts";
import { toProblem } from "./problems.ts";
import { Reports } from "./reports.ts";
import { Requests } from "./requests.ts";
import { Secrets } from "./secrets.ts";
import { Settings } from "./settings.ts";
import { SignIn } from "./sign-in.ts";
import { Transcript } from "./transcript.ts";
import { type Prompt, Turns } from "./turns.ts";
import { Watchdog } from "./watchdog.ts";

/** One run of an agent: its process, its ACP connection and its session. It keeps running with no server. */
export class LiveAgent implements AgentParts {
  readonly launch: AgentLaunch;
  readonly log = new EventLog(() => this.#status());
  readonly transcript: Transcript;
  readonly requests = new Requests(this);
  readonly turns: Turns;
  access: Access;
  sessionId = "";
  readonly #settings = new Settings(this);
  readonly #signIn = new SignIn(this);
  readonly #secrets: Secrets;
  readonly #process: AgentProcess;
  readonly #connection: ClientConnection;
  readonly #reports = new Reports();
  readonly #watchdog = new Watchdog(this);
  #phase: "starting" | "ready" | "signed-out" | "exited" | "closed" = "starting";
  #problem: VibexError | undefined;
  #capabilities: AgentCapabilities | undefined;
  #prompts = 0;
  /** The mode to start in. Cleared once the agent has accepted it, which a signed-out agent may refuse to do. */
  #wantedMode: string | undefined;
  #ending: Promise<void> | undefined;

  constructor(launch: AgentLaunch, parsers: ParserPool) {
    this.launch = launch;
    this.access = launch.access;
    this.#wantedMode = launch.lastMode ?? launch.mode;
    this.#secrets = new Secrets(launch.secrets);
    this.transcript = new Transcript(this.log, this.#secrets, launch.sequence);
    this.turns = new Turns(this, this.requests, {
      starting: (prompt) => this.#turnStarting(prompt),
      failed: (problem) => this.#turnFailed(problem),
    });
    this.#process = new AgentProcess(
      launch,
      {
        waitForRoom: () => this.#watchdog.waitForRoom(),
        printed: (text, isJunk) => {
          if (!this.#signIn.printed(text) && isJunk) this.#watchdog.junk(text);
        },
        skipped: () =>
          this.transcript.notice("warning", "A message from the agent was too large to read, and was skipped."),
      },
      parsers,
    );
    this.#connection = client({ name: "vibex-remote" })
      .onNotification("session/update", ({ params }) => this.#update(params))
      .onRequest("session/request_permission", ({ params, signal }) => this.requests.approval(params, signal))
      .onRequest("elicitation/create", ({ params, signal }) => this.requests.question(params, signal))
      .onNotification("elicitation/complete", ({ params }) => this.requests.linkVisited(params.elicitationId))
      .connect(this.#process.stream);
    void this.#watchdog.untilGone(this.#connection, this.#process.exited).then((problem) => this.end(problem));
    this.#start().catch((thrown: unknown) => this.#startFailed(thrown));
  }

  get acp(): ClientContext {
    return this.#connection.agent;
  }

  get stderr(): string {
    return this.#secrets.redactAll(this.#process.stderr);
  }

  get isStopping(): boolean {
    return this.#ending !== undefined || this.turns.current?.cancelDeadline !== undefined;
  }

  prompt(prompt: Prompt): { after: number } {
    const after = this.turns.takenAt(prompt.prompt);
    if (after !== undefined) return { after };
    this.#requireReady();
    if (prompt.images.length > 0 && this.#capabilities && !this.#capabilities.promptCapabilities?.image) {
      throw new VibexError("agent_unsupported", "This agent takes no images.", {
        next: "Send the prompt without them.",
      });
    }
    return { after: this.turns.add(prompt) };
  }

  async configure({
    access,
    settings = {},
  }: {
    access?: Access;
    settings?: Record<string, string | boolean>;
  }): Promise<void> {
    if (access !== undefined && access !== this.access) {
      if (access !== "full" && !this.launch.asks) {
        throw new VibexError("agent_needs_full_access", undefined, { next: "Close that session first." });
      }
      this.access = access;
      this.requests.applyPolicy();
      await this.#enforceMode();
    }
    for (const [name, value] of Object.entries(settings)) {
      this.#requireReady();
      await this.#settings.set(name, value);
    }
  }

  async signIn(method: string): Promise<{ terminal?: TerminalSignIn }> {
    try {
      const terminal = await this.#signIn.run(method);
      if (!terminal && this.#phase === "signed-out") await this.#open();
      return { terminal };
    } catch (thrown) {
      throw this.explain(thrown);
    } finally {
      // Leave the requests alone if a later sign-in attempt has started, as they may be its questions.
      if (!this.turns.current && !this.#signIn.isUnderWay) this.requests.withdrawAll();
    }
  }

  /** Ends the agent. No `problem` means that the user closed it. */
  end(problem?: VibexError): Promise<void> {
    this.#ending ??= (async () => {
      await this.#process.end();
      this.#connection.close();
      this.#process.release();
      this.#phase = problem ? "exited" : "closed";
      this.#problem = problem && this.#withStderr(problem);
      this.requests.withdrawAll();
      if (this.#problem && !this.turns.current)
        this.transcript.notice("error", this.#problem.message, this.#problem.detail);
      this.turns.close(this.#problem);
      this.log.finish();
    })();
    return this.#ending;
  }

  explain(thrown: unknown): VibexError {
    const { signal } = this.#connection;
    if (signal.aborted && thrown === signal.reason) return new VibexError("agent_exited");
    return this.#withStderr(toProblem(thrown));
  }

  async withTimeout<Result>(what: string, answer: Promise<Result>): Promise<Result> {
    const { patienceMs } = this.launch;
    const late = Promise.withResolvers<never>();
    const giveUp = (): void =>
      late.reject(new VibexError("agent_unresponsive", `The agent did not ${what} within ${patienceMs / 1000} s.`));
    using _timer = setTimeout(giveUp, patienceMs);
    return await Promise.race([answer, late.promise]).catch((thrown: unknown) => Promise.reject(this.explain(thrown)));
  }

  async #start(): Promise<void> {
    this.log.statusChanged();
    const { agentCapabilities, authMethods } = await this.withTimeout("answer", initialize(this.acp));
    this.#capabilities = agentCapabilities ?? {};
    this.#signIn.offer(authMethods);
    const { authenticate } = this.launch;
    if (authenticate) await this.withTimeout("take its provider", this.acp.request("authenticate", authenticate));
    await this.#open();
  }

  async #open(): Promise<void> {
    const capabilities = this.#capabilities ?? {};
    if (!this.sessionId) {
      const response = await this.withTimeout("open a session", openSession(this.acp, this.launch, capabilities));
      this.sessionId = response.sessionId;
      this.#settings.opened(response);
      if (this.launch.conversation) this.transcript.notice("info", "The conversation was resumed.");
    }
    if (await this.withTimeout("say whether it is signed in", isSignedOut(this.acp, capabilities))) {
      throw new VibexError("agent_signed_out", "The agent is not signed in.");
    }
    await this.#settings.enforceMode(this.#wantedMode);
    this.#wantedMode = undefined;
    // Check the mode again, because the access level may have been lowered meanwhile.
    await this.#settings.enforceMode();
    if (this.#ending) return;
    this.#phase = "ready";
    this.#problem = undefined;
    this.turns.open();
  }

  #startFailed(thrown: unknown): void {
    const problem = this.explain(thrown);
    if (problem.code === "agent_signed_out") this.#signedOut(problem);
    else if (problem.code !== "agent_exited") void this.end(problem);
  }

  #update({ sessionId, update }: SessionNotification): void {
    this.turns.noteActivity();
    if (this.sessionId && sessionId !== this.sessionId) return;
    if (this.#reports.take(update)) this.log.statusChanged();
    else if (update.sessionUpdate === "current_mode_update" || update.sessionUpdate === "config_option_update") {
      if ("currentModeId" in update) this.#settings.modeChanged(update.currentModeId);
      else this.#settings.optionsChanged(update.configOptions);
      void this.#enforceMode();
    } else if (this.launch.conversation === null || this.#prompts > 0) {
      // Before its first prompt, a resumed agent may replay the whole conversation, which the timeline already has.
      this.transcript.update(update);
    }
  }

  async #enforceMode(): Promise<void> {
    if (this.#phase !== "ready") return;
    await this.#settings.enforceMode().catch((cause: unknown) => {
      if (this.explain(cause).code === "agent_exited") return undefined;
      return this.end(
        new VibexError("agent_needs_full_access", "The agent would not go back to a mode in which it asks."),
      );
    });
  }

  #turnStarting({ text }: Prompt): ContentBlock[] {
    const { instructions, conversation } = this.launch;
    const isFirst = this.#prompts++ === 0 && conversation === null;
    if (isFirst) this.#reports.setDefaultTitle(this.#secrets.redact(text));
    this.#watchdog.turnStarting();
    const takesSystemPrompt = this.#capabilities?.sessionCapabilities?.systemPrompt;
    return isFirst && instructions && !takesSystemPrompt ? [{ type: "text", text: `${instructions}\n\n` }] : [];
  }

  #turnFailed(problem: VibexError): void {
    if (problem.code !== "agent_signed_out") return;
    // The agent refused this prompt, so it does not count as the start of a conversation that could be resumed.
    this.#prompts--;
    this.#signedOut(problem);
  }

  #signedOut(problem: VibexError): void {
    if (this.#ending) return;
    this.#phase = "signed-out";
    this.#problem = problem;
    this.turns.close(problem);
    this.log.statusChanged();
  }

  #requireReady(): void {
    if (this.#phase === "signed-out" && this.#problem) throw this.#problem;
    if (this.#ending) throw this.#problem ?? new VibexError("agent_closed");
  }

  #withStderr({ code, message, next, remedy, detail }: VibexError): VibexError {
    return new VibexError(code, this.#secrets.redactAll(message), { next, remedy, detail: detail ?? this.stderr });
  }

  #status(): AgentStatus {
    const requests = this.requests.list();
    const turn = this.turns.current?.prompt ?? null;
    const conversation = this.launch.conversation ?? (this.#prompts > 0 ? this.sessionId : null);
    const activity = turn ? "working" : "idle";
    return this.#secrets.redactAll({
      state: this.#phase === "ready" ? (requests.length > 0 ? "waiting" : activity) : this.#phase,
      title: this.#reports.title,
      requests,
      problem: this.#problem?.toJSON() ?? null,
      resumable: conversation === null || !this.#capabilities || canResume(this.#capabilities),
      pid: this.#phase === "exited" || this.#phase === "closed" ? null : this.#process.pid,
      conversation,
      mode: this.#wantedMode === undefined ? this.#settings.mode : this.launch.lastMode,
      details: {
        commands: this.#reports.commands,
        usage: this.#reports.usage,
        settings: this.#settings.list(),
        turn,
        queue: this.turns.queue.map(({ prompt, text }) => ({ prompt, text })),
        takesImages: this.#capabilities?.promptCapabilities?.image ?? false,
        ...this.#signIn.describe(),
      },
    });
  }
}
