import { constants } from "node:os";
import { styleText } from "node:util";
import type { Step } from "#client/connection/progress.ts";
import { printable } from "#node-common/printable.ts";
import { type ConnectOptions, HostRuntime } from "#orchestrator/connection/host-runtime.ts";
import { Route, type RouteOptions } from "#orchestrator/connection/route.ts";
import { LINGER_MS } from "#orchestrator/connection/sharing.ts";
import { HostProfile, type HostSettings } from "#orchestrator/hosts/host-profile.ts";
import type { VibexError } from "#protocol/errors.ts";
import { parseTarget } from "#tunnels/providers.ts";
import type { Target } from "#tunnels/target.ts";
import { Questions } from "./questions.ts";
import { StatusLine } from "./status-line.ts";

/** How long a command that has finished, or was interrupted, may take to clean up. */
const CLEAN_UP_MS = 2_000;
/** These steps get a line even when stderr is not a terminal, since they take a while and change the host. */
const NOTEWORTHY_STEPS: readonly Step[] = ["upload", "install", "start"];

export interface GlobalOptions {
  readonly config?: string;
  readonly json?: boolean;
  readonly yes?: boolean;
  readonly installDir?: string;
  readonly transport?: HostSettings["transport"];
}

export interface CliConnectOptions extends ConnectOptions {
  /** Which steps get a line when stderr is not a terminal. */
  readonly steps?: "all" | "none";
}

/** What all commands share: the global options, output, questions, and connections that close when the command ends. */
export class Cli {
  options: GlobalOptions = {};
  /** The name of the running command, so that an error can point to its --help. */
  usage = "vibex";
  /** The exit code when Vibex itself fails, as opposed to a command that it runs on the host. */
  failureCode = 1;
  readonly status = new StatusLine();
  readonly questions = new Questions(this.status);
  /** Disposed of in reverse order when the command ends. */
  readonly resources = new AsyncDisposableStack();
  readonly #targets = new Map<string, Target>();
  #interrupt: AbortController | undefined;
  #finishing: Promise<never> | undefined;

  /** Aborted by Ctrl-C or a request to terminate. Reading this property installs the handlers for those signals. */
  get signal(): AbortSignal {
    if (this.#interrupt) return this.#interrupt.signal;
    const interrupt = new AbortController();
    this.#interrupt = interrupt;
    for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
      process.on(name, () => {
        process.exitCode = 128 + constants.signals[name];
        if (interrupt.signal.aborted) process.exit();
        interrupt.abort();
        setTimeout(() => process.exit(), CLEAN_UP_MS);
      });
    }
    return interrupt.signal;
  }

  get settings(): HostSettings {
    const { config: configFile, installDir, transport } = this.options;
    return { configFile, installDir, transport, prompter: this.questions };
  }

  /** A command's target, which is parsed when it is first asked for. */
  target(text: string): Target {
    const target = this.#targets.get(text) ?? parseTarget(text);
    this.#targets.set(text, target);
    return target;
  }

  profile(target: string): Promise<HostProfile> {
    return HostProfile.resolve(this.target(target), this.settings);
  }

  /** Starts connecting and shows the steps. Calls can be made at once. */
  connect(target: string, { steps, ...options }: CliConnectOptions = {}): HostRuntime {
    const runtime = this.resources.use(new HostRuntime(this.target(target), { ...this.settings, ...options }));
    // Flush before closing. Closing while the host is still sending resets the connection, which could lose a cancel.
    this.resources.defer(() =>
      this.#interrupt?.signal.aborted ? runtime.connection.session?.caller.wire.flush() : undefined,
    );
    let before = runtime.connection.state.phase;
    runtime.connection.on("state", (state) => {
      if (state.phase === "connecting") {
        this.status.step(state.progress, steps ? steps === "all" : NOTEWORTHY_STEPS.includes(state.progress.step));
      } else if (state.phase === "reconnecting") this.status.show(`Reconnecting to ${target}`);
      else if (before !== "ready") this.status.clear();
      before = state.phase;
    });
    return runtime;
  }

  /** Logs in, for commands that work on the installation and must not start the server. */
  async route(target: string, options?: RouteOptions): Promise<Route> {
    this.status.step({ step: "login" }, false);
    const route = this.resources.use(await Route.open(await this.profile(target), options));
    this.status.clear();
    return route;
  }

  /** Converts a path that the user typed to the host's own form. For a WSL target, the user may type a Windows path. */
  hostPath(target: string, path: string): Promise<string> {
    return this.target(target).hostPath(path);
  }

  /** Resolves on a yes or with `--yes`, and rejects otherwise. */
  confirm = async (question: string): Promise<void> => {
    if (!this.options.yes) await this.questions.confirm(question);
  };

  /** Prints the command's result: `value` with `--json`, and otherwise `text` without its control characters. */
  print(value: unknown, text: string): void {
    this.status.clear();
    const output = this.options.json ? JSON.stringify(value) : printable(text);
    if (output) process.stdout.write(`${output}\n`);
  }

  /** Prints a line on stderr. */
  note(text: string): void {
    this.questions.notice(text);
  }

  fail(error: VibexError, exitCode = this.failureCode): void {
    this.status.clear();
    if (this.#interrupt?.signal.aborted || this.resources.disposed) return;
    process.exitCode = exitCode;
    if (this.options.json) return void process.stderr.write(`${JSON.stringify({ error })}\n`);
    const style = (format: "red" | "dim", text: string): string => styleText(format, text, { stream: process.stderr });
    const detail = error.detail ? `${style("dim", printable(error.detail).trimEnd().replace(/^/gm, "  "))}\n` : "";
    process.stderr.write(
      `${style("red", "Error")} [${printable(error.code)}]: ${printable(error.message)}\n${detail}${printable(error.next)}\n`,
    );
  }

  /** Ends the command early. The connection is closed properly, so that the host stops the command's work. */
  leave(exitCode: number): void {
    process.exitCode = exitCode;
    this.#interrupt?.abort();
    void this.finish();
  }

  finish(): Promise<never> {
    this.#finishing ??= this.#finish();
    return this.#finishing;
  }

  async #finish(): Promise<never> {
    this.status.clear();
    const written = [process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write("", done)));
    const released = Promise.race([
      this.resources.disposeAsync(),
      new Promise((done) => setTimeout(done, LINGER_MS + CLEAN_UP_MS)),
    ]);
    await Promise.allSettled([...written, released]);
    process.exit();
  }
}
