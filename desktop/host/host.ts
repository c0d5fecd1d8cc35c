import type { ConnectionState } from "#client/connection/connection.ts";
import { type Progress, STEP_LABELS, STEPS, type Step } from "#client/connection/progress.ts";
import { mirrorState } from "#client/models/mirror.ts";
import type { Forward, HostView, QuestionBody, StepView } from "#desktop/bridge/views.ts";
import { HostRuntime } from "#orchestrator/connection/host-runtime.ts";
import type { HostSettings } from "#orchestrator/hosts/host-profile.ts";
import type { Target } from "#orchestrator/hosts/targets.ts";
import { forwardPort } from "#orchestrator/transfer/forward.ts";
import { VibexError } from "#protocol/errors.ts";
import type { Projection } from "#protocol/session/projection.ts";
import type { Questions } from "./questions.ts";

const MAX_LOG_LINES = 100;
const MAX_NOTICES = 20;

export interface HostContext {
  readonly settings: HostSettings;
  readonly questions: Questions;
  readonly changed: () => void;
  /** Called when the user declines a question that the login needs answered. */
  readonly declined: () => void;
}

/** One host in the app: its connection, if it has one, and all that the windows show of it. */
export class Host implements AsyncDisposable {
  readonly target: Target;
  view: HostView;
  /** The server's collections. They are kept during a drop, so that windows still show the last known state. */
  projection: Projection | undefined;
  readonly #context: HostContext;
  readonly #forwards = new Map<number, Promise<Forward & AsyncDisposable>>();
  #connected: { readonly runtime: HostRuntime; readonly stop: AbortController } | undefined;
  #stepsSeen = new Set<Step>();

  constructor(target: Target, context: HostContext) {
    const { key: id, kind, provider } = target;
    this.target = target;
    this.#context = context;
    this.view = {
      id,
      kind,
      isThisMachine: Boolean(provider.isThisMachine),
      phase: "disconnected",
      epoch: 0,
      steps: [],
      notices: [],
      log: [],
      forwards: [],
    };
  }

  /** The connection, which may be down for the moment. */
  get runtime(): HostRuntime {
    if (!this.#connected) throw this.#notConnected();
    return this.#connected.runtime;
  }

  /** Throws unless the host is ready. Queued calls would run later, when the user no longer expects them. */
  get readyRuntime(): HostRuntime {
    if (this.view.phase !== "ready") throw this.#notConnected();
    return this.runtime;
  }

  connect({ pair }: { pair?: boolean } = {}): void {
    if (this.#connected) return this.reprobe();
    const stop = new AbortController();
    const { signal } = stop;
    const runtime = new HostRuntime(this.target, {
      ...this.settings(signal),
      viaTunnel: true,
      pair: pair ? {} : undefined,
      signal,
    });
    this.#connected = { runtime, stop };
    this.#stepsSeen = new Set();
    this.#update({ notices: [], error: undefined });
    this.#enter(runtime.connection.state);
    runtime.connection
      .on("state", (state) => signal.aborted || this.#enter(state))
      .on("latency", (latency) => signal.aborted || this.#update({ latencyMs: Math.round(latency) }));
    mirrorState(runtime, (projection) => {
      this.projection = projection;
      this.#context.changed();
    });
  }

  /** Reconnects after the server has been replaced, unless the user has disconnected meanwhile. */
  resume(): void {
    if (this.view.phase !== "disconnected") this.connect();
  }

  reprobe(): void {
    this.#connected?.runtime.connection.reprobe();
  }

  async disconnect(): Promise<void> {
    if (this.#connected) this.#log("Disconnected");
    this.#update({ phase: "disconnected", error: undefined });
    await this.#release();
  }

  /** The settings for logging in to this host. The login's questions go to the user until the signal is aborted. */
  settings(signal: AbortSignal): HostSettings {
    const ask = (body: QuestionBody, questionSignal?: AbortSignal) =>
      this.ask(body, questionSignal ? AbortSignal.any([signal, questionSignal]) : signal);
    return {
      ...this.#context.settings,
      prompter: {
        trustHostKey: (question, questionSignal) =>
          ask({ type: "host-key", ...question }, questionSignal).then(() => true),
        ask: (question, questionSignal) => ask({ type: "login", ...question }, questionSignal),
        notice: (text) => this.notice(text),
      },
    };
  }

  ask(body: QuestionBody, signal: AbortSignal): Promise<string> {
    return this.#context.questions.ask(this.view.id, body, signal);
  }

  notice(text: string): void {
    this.#update({ notices: [...new Set([...this.view.notices, text])].slice(-MAX_NOTICES) });
  }

  /** Forwards a port, or returns the existing forward if there is one. */
  async openForward(port: number, localPort?: number): Promise<Forward> {
    const opening = this.#forwards.get(port) ?? forwardPort(this.readyRuntime, { port, localPort });
    this.#forwards.set(port, opening);
    try {
      const forward = { port, localPort: (await opening).localPort };
      if (this.#forwards.get(port) === opening) this.#update({ forwards: [...this.#forwardsExcept(port), forward] });
      return forward;
    } catch (error) {
      this.#forwards.delete(port);
      throw error;
    }
  }

  async closeForward(port: number): Promise<void> {
    const opening = this.#forwards.get(port);
    this.#forwards.delete(port);
    this.#update({ forwards: this.#forwardsExcept(port) });
    await (await opening?.catch(() => undefined))?.[Symbol.asyncDispose]();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#release();
  }

  #enter(state: ConnectionState): void {
    if (state.phase === "connecting") {
      if (!this.#stepsSeen.has(state.progress.step)) this.#log(STEP_LABELS[state.progress.step]);
      this.#update({ phase: "connecting", steps: this.#stepsAt(state.progress) });
    } else if (state.phase === "ready") {
      const { status, permission } = state.welcome;
      const onlyWatches = permission !== "full-control";
      this.#log(`Ready: server ${status.version}, ${state.via}`);
      this.#update({ phase: "ready", epoch: this.view.epoch + 1, status, onlyWatches, steps: [], error: undefined });
    } else {
      const { error } = state;
      const isCancelled = state.phase === "ended" && error.code === "cancelled";
      if (this.view.error?.message !== error.message) this.#log(`[${error.code}] ${error.message}`);
      if (isCancelled) {
        this.#update({ phase: "disconnected", error: undefined });
        this.#context.declined();
      } else this.#update({ phase: state.phase === "ended" ? "failed" : state.phase, error: error.toJSON() });
      if (state.phase === "ended") void this.#release();
    }
  }

  #stepsAt({ step: current, detail, bytes }: Progress): StepView[] {
    this.#stepsSeen.add(current);
    return STEPS.map((step, index) => {
      const label = STEP_LABELS[step];
      if (step === current) return { label, state: "current", detail, bytes };
      if (index > STEPS.indexOf(current)) return { label, state: "ahead" };
      return { label, state: this.#stepsSeen.has(step) ? "done" : "skipped" };
    });
  }

  async #release(): Promise<void> {
    const connected = this.#connected;
    this.#connected = undefined;
    connected?.stop.abort();
    const closing = [...this.#forwards.keys()].map((port) => this.closeForward(port));
    await Promise.all([...closing, connected?.runtime[Symbol.asyncDispose]()]);
  }

  #forwardsExcept(port: number): Forward[] {
    return this.view.forwards.filter((forward) => forward.port !== port);
  }

  #log(line: string): void {
    const time = new Date().toLocaleTimeString("en-GB");
    this.#update({ log: [...this.view.log, `${time}  ${line}`].slice(-MAX_LOG_LINES) });
  }

  #update(changes: Partial<HostView>): void {
    this.view = { ...this.view, ...changes };
    this.#context.changed();
  }

  #notConnected(): VibexError {
    return new VibexError("host_not_connected", `${this.view.id} is not connected.`);
  }
}
