import { existsSync } from "node:fs";
import { appendFile, mkdir, mkdtemp, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { execa } from "execa";
import { repositoryRoot, testCache } from "./folders.ts";
import type { Host } from "./host.ts";
import type { Account } from "./machine.ts";
import { isRunning, processesUsing } from "./processes.ts";
import { type TerminalOptions, TestTerminal } from "./terminal.ts";
import { waitFor } from "./wait.ts";

const ownCli = join(repositoryRoot, "dist", "cli", "main.js");

export interface AddHostOptions {
  readonly account: Account;
  /** Whether the host's key goes into known_hosts. True unless given. */
  readonly trust?: boolean;
  /** Whether the client's key goes into the account's authorized_keys. True unless given. */
  readonly authorize?: boolean;
  /** Goes around the proxy. */
  readonly direct?: boolean;
  /** ssh_config options. They replace the usual ones, and `undefined` leaves one out. */
  readonly options?: Record<string, string | number | undefined>;
}

export interface RunOptions {
  readonly input?: string | Uint8Array;
  readonly env?: Record<string, string | undefined>;
  readonly cwd?: string;
}

/** A user's machine: a home, a key, an ssh config and an environment that owe nothing to the real ones. */
export async function createClient(env: Record<string, string> = {}): Promise<Client> {
  const client = new Client(await realpath(await mkdtemp(join(tmpdir(), "vx-"))), env);
  await mkdir(dirname(client.configFile), { mode: 0o700 });
  await writeFile(client.knownHostsFile, "");
  await client.addConfig("");
  await execa("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-C", "test", "-f", client.keyFile]);
  return client;
}

export class Client implements AsyncDisposable {
  readonly home: string;
  readonly vibexHome: string;
  readonly configFile: string;
  readonly keyFile: string;
  readonly knownHostsFile: string;
  /** The whole environment of the CLI. A test may change it. */
  readonly env: Record<string, string | undefined>;
  readonly #started = new AsyncDisposableStack();
  #config = "";
  #cliFile = ownCli;

  constructor(home: string, env: Record<string, string>) {
    this.home = home;
    this.vibexHome = join(home, "vibex");
    this.configFile = join(home, ".ssh", "config");
    this.keyFile = join(home, ".ssh", "id_ed25519");
    this.knownHostsFile = join(home, ".ssh", "known_hosts");
    this.env = {
      PATH: `${dirname(process.execPath)}${delimiter}${process.env.PATH}`,
      HOME: home,
      VIBEX_HOME: this.vibexHome,
      // Shared, so that the layers are packed once.
      VIBEX_CACHE: join(testCache, "vibex"),
      ...env,
    };
  }

  /** The same user with another build of the CLI. What it starts ends with this client. */
  withCli(cliFile: string): Client {
    const other = new Client(this.home, {});
    other.#cliFile = cliFile;
    this.#started.use(other.#started);
    return other;
  }

  publicKey(): Promise<string> {
    return readFile(`${this.keyFile}.pub`, "utf8");
  }

  /** Adds text to the ssh config. OpenSSH finds `~` in passwd and not in HOME, so a last block overrides its files. */
  async addConfig(text: string): Promise<void> {
    this.#config += `${text}\n`;
    const defaults = { UserKnownHostsFile: this.knownHostsFile, GlobalKnownHostsFile: "/dev/null" };
    const last = configBlock("*", { ...defaults, IdentityAgent: "none" });
    // IdentityFile adds up over blocks, so this one names no key: it only turns off the default ones.
    await writeFile(this.configFile, `${this.#config}${last}  IdentityFile ${join(this.home, ".ssh", "no-key")}\n`);
  }

  async addHost(alias: string, host: Host, settings: AddHostOptions): Promise<void> {
    const { account, trust = true, authorize = true, direct = false, options } = settings;
    const port = direct ? host.directPort : host.port;
    const usual = { HostName: "127.0.0.1", Port: port, User: account.name, IdentityFile: this.keyFile };
    await this.addConfig(configBlock(alias, { ...usual, ...options }));
    if (authorize) await host.authorize(account, await this.publicKey());
    if (trust) await appendFile(this.knownHostsFile, `[127.0.0.1]:${port},${host.address} ${await host.hostKey()}\n`);
  }

  /** Starts the built CLI with stdin open. It is an execa subprocess that never rejects, and ends with the client. */
  spawn(args: readonly string[], { input, env, cwd = this.home }: RunOptions = {}) {
    const options = { input, cwd, env: { ...this.env, ...env }, extendEnv: false, stripFinalNewline: false };
    const child = execa(process.execPath, this.cliArguments(args), { ...options, reject: false });
    this.#started.defer(async () => {
      child.kill("SIGKILL");
      await child;
    });
    return child;
  }

  /** Runs the built CLI with no terminal, and resolves with `exitCode`, `stdout` and `stderr` however it ends. */
  run(args: readonly string[], options: RunOptions = {}) {
    return this.spawn(args, { input: "", ...options });
  }

  /** The stdout of a command that must succeed. */
  async output(args: readonly string[], options?: RunOptions): Promise<string> {
    const { exitCode, stdout, stderr } = await this.run(args, options);
    if (exitCode !== 0) throw new Error(`Exit code ${exitCode} from: vibex ${args.join(" ")}\n${stdout}${stderr}`);
    return stdout;
  }

  /** The `--json` value of a command that must succeed. */
  async json(args: readonly string[], options?: RunOptions) {
    return JSON.parse(await this.output(["--json", ...args], options));
  }

  /** The built CLI in a terminal. */
  terminal(args: readonly string[], options?: TerminalOptions): TestTerminal {
    return this.terminalOf(process.execPath, this.cliArguments(args), options);
  }

  /** Any program in a terminal on this client, such as plain `ssh -F configFile`. */
  terminalOf(file: string, args: readonly string[], options: TerminalOptions = {}): TestTerminal {
    const env = Object.fromEntries(Object.entries({ ...this.env, ...options.env }).filter(([, v]) => v !== undefined));
    return this.#started.use(new TestTerminal(file, args, { cwd: this.home, ...options, env }));
  }

  /** What follows `node` to run the CLI as this client. */
  cliArguments(args: readonly string[]): string[] {
    return [this.#cliFile, "-F", this.configFile, ...args];
  }

  /** Ends what this client started, its `local` runtime too, and fails if any process of it is left. */
  async [Symbol.asyncDispose](): Promise<void> {
    await using cleanUp = new AsyncDisposableStack();
    cleanUp.defer(() => rm(this.home, { recursive: true, force: true, maxRetries: 3 }));
    cleanUp.defer(() => expectNoProcesses(this.home));
    await this.#started.disposeAsync();
    if (existsSync(join(this.home, ".local", "share", "vibex-remote"))) await this.#stopLocalRuntime();
  }

  async #stopLocalRuntime(): Promise<void> {
    const options = { env: this.env, extendEnv: false, stdin: "ignore", reject: false } as const;
    const cli = (...args: string[]) => execa(process.execPath, this.cliArguments(args), options);
    const status = await cli("--json", "status", "local");
    const pids = status.failed ? [] : Object.values(JSON.parse(status.stdout).pids ?? {});
    const stop = await cli("stop", "local", "--yes");
    for (const pid of pids.filter((value) => typeof value === "number")) {
      const stopped = async () => !(await isRunning(pid));
      await waitFor(`process ${pid} to stop`, stopped, { timeoutMs: 30_000, evidence: () => stop.stderr });
    }
  }
}

function configBlock(pattern: string, options: Record<string, string | number | undefined>): string {
  const lines = Object.entries(options).map(([name, value]) => (value === undefined ? "" : `  ${name} ${value}\n`));
  return `Host ${pattern}\n${lines.join("")}`;
}

/** A client's home has a random name, so a process that names it was started by that client. */
async function expectNoProcesses(home: string): Promise<void> {
  try {
    await waitFor("the client's processes to end", async () => (await processesUsing(home)).length === 0, {
      timeoutMs: 20_000,
      evidence: async () => (await processesUsing(home)).map(({ command }) => command).join("\n"),
    });
  } catch (error) {
    for (const { pid } of await processesUsing(home)) process.kill(pid, "SIGKILL");
    throw error;
  }
}
