// The package's public library. Everything exported here must stay compatible, so keep it small.
import { setTimeout as sleep } from "node:timers/promises";
import type { Runtime } from "#client/runtime.ts";
import { runCommand } from "#client/terminals/run-command.ts";
import { VibexError } from "#protocol/errors.ts";
import { parseTarget } from "#tunnels/providers.ts";
import { HostRuntime } from "./connection/host-runtime.ts";

export { VibexError };

const SCREEN_POLL_MS = 25;
const SCREEN_TIMEOUT_MS = 30_000;

export interface ConnectOptions {
  /** The ssh config to use in place of the user's own. */
  readonly configFile?: string;
  /** Where this client keeps its state, in place of `VIBEX_HOME`. */
  readonly home?: string;
  /** Where the server is installed on the host. */
  readonly installDir?: string;
  /** Decides on a host key that known_hosts does not have. A changed key is always refused. */
  readonly trustHostKey?: (key: { host: string; keyType: string; fingerprint: string }) => boolean | Promise<boolean>;
  /** Answers a request for a password, a passphrase or a second factor. */
  readonly answer?: (question: { host: string; prompt: string }) => string | Promise<string>;
}

export interface Host extends AsyncDisposable {
  /** Runs a command with no PTY. A non-zero exit code is a result, not an error. */
  exec(command: readonly string[], options?: ExecOptions): Promise<ExecResult>;
  /** Returns the running terminal of that name, or opens one that runs the command or the user's login shell. */
  terminal(name: string, options?: TerminalOptions): Promise<Terminal>;
  /** Disconnects. Terminals keep running. */
  close(): Promise<void>;
}

export interface ExecOptions {
  readonly input?: string | Uint8Array;
  readonly workspace?: string;
  readonly cwd?: string;
  readonly signal?: AbortSignal;
}

export interface ExecResult {
  readonly exitCode: number;
  readonly stdout: string;
  readonly stderr: string;
}

export interface TerminalOptions {
  readonly command?: readonly string[];
  readonly workspace?: string;
}

export interface Terminal {
  readonly id: string;
  /** Types the text and Enter. */
  send(line: string): Promise<void>;
  /** The screen as plain text. */
  read(): Promise<string>;
  /** Returns the screen's text once it contains `wanted`. Fails if the program ends first, or after 30 seconds. */
  waitFor(wanted: string | RegExp, options?: { timeoutMs?: number }): Promise<string>;
  /** Ends the terminal's processes and removes the terminal. */
  kill(): Promise<void>;
}

/** Installs, starts and pairs as needed. The connection comes back by itself after a drop. */
export async function connect(target: string, options: ConnectOptions = {}): Promise<Host> {
  const { trustHostKey, answer, ...settings } = options;
  const unanswered = (what: string, option: string): never => {
    throw new VibexError("answer_needed", what, { next: `Pass \`${option}\` to \`connect\`.` });
  };
  const runtime = new HostRuntime(parseTarget(target), {
    ...settings,
    prompter: {
      trustHostKey: async (key) =>
        trustHostKey?.(key) ?? unanswered(`The key of ${key.host} is not known: ${key.fingerprint}`, "trustHostKey"),
      ask: async (question) => answer?.(question) ?? unanswered(`${question.host} asks: ${question.prompt}`, "answer"),
      notice: () => {},
    },
  });
  await runtime.ready();
  const close = (): Promise<void> => runtime[Symbol.asyncDispose]();
  return {
    exec: (command, execOptions) => exec(runtime, command, execOptions),
    terminal: (name, terminalOptions) => openTerminal(runtime, name, terminalOptions),
    close,
    [Symbol.asyncDispose]: close,
  };
}

async function exec(
  runtime: Runtime,
  command: readonly string[],
  { input = "", ...options }: ExecOptions = {},
): Promise<ExecResult> {
  const chunks = { stdout: [] as Uint8Array[], stderr: [] as Uint8Array[] };
  const exitCode = await runCommand(runtime, {
    ...options,
    command: [...command],
    stdin: new Blob([Buffer.from(input)]).stream(),
    output: (bytes, from) => chunks[from].push(bytes),
  });
  return { exitCode, stdout: Buffer.concat(chunks.stdout).toString(), stderr: Buffer.concat(chunks.stderr).toString() };
}

async function openTerminal(
  runtime: Runtime,
  name: string,
  { command, workspace = "home" }: TerminalOptions = {},
): Promise<Terminal> {
  const existing = (await runtime.call("terminal.list", { workspace })).find((terminal) => terminal.name === name);
  if (existing && existing.state !== "running") await runtime.call("terminal.close", { terminal: existing.id });
  const { id } =
    existing?.state === "running"
      ? existing
      : await runtime.call("terminal.create", { name, workspace, command: command && [...command] });
  const look = () => runtime.call("terminal.read", { terminal: id });
  return {
    id,
    async send(line) {
      await runtime.call("terminal.send", { terminal: id, text: `${line}\r` });
    },
    read: async () => (await look()).text,
    async kill() {
      await runtime.call("terminal.close", { terminal: id });
    },
    async waitFor(wanted, { timeoutMs = SCREEN_TIMEOUT_MS } = {}) {
      for (const deadline = performance.now() + timeoutMs; ; await sleep(SCREEN_POLL_MS)) {
        const { text, terminal } = await look();
        if (typeof wanted === "string" ? text.includes(wanted) : text.search(wanted) >= 0) return text;
        const message = `Terminal ${name} did not show ${String(wanted)}.`;
        if (terminal.state !== "running") throw new VibexError("terminal_exited", message, { detail: text });
        if (performance.now() > deadline) throw new VibexError("deadline_exceeded", message, { detail: text });
      }
    },
  };
}
