import { basename, dirname } from "node:path";
import { buffer } from "node:stream/consumers";
import { execa } from "execa";
import { create as createTar } from "tar";
import { GenericContainer, type StartedTestContainer } from "testcontainers";
import { type ImageName, imageTag } from "./images.ts";
import { runLabels } from "./run.ts";

export interface MachineOptions {
  /** `debian12` unless given. Only that one has git, vim, less, tmux, nc and other shells. */
  readonly image?: ImageName;
  readonly hostname?: string;
  /** A cap on the container's memory, with no swap. */
  readonly memoryMb?: number;
  /** Mount options by path, as in `{ "/home": "rw,noexec,size=20m" }`. Docker's default is `noexec`. */
  readonly tmpfs?: Record<string, string>;
  /** A source is a folder of this machine, or the name of a Docker volume. */
  readonly mounts?: { source: string; target: string; mode?: "rw" | "ro" }[];
  /** Contents by path, in place before the first process starts. */
  readonly files?: Record<string, string>;
}

export interface AccountOptions {
  readonly name?: string;
  readonly uid?: number;
  readonly home?: string;
  /** A name or a path. */
  readonly shell?: string;
  readonly password?: string;
}

export interface ExecOptions {
  /** Root unless given. */
  readonly user?: string;
  readonly cwd?: string;
}

export interface Account {
  readonly name: string;
  readonly uid: number;
  readonly home: string;
  readonly password?: string;
  /** As the machine's own, but as this user and from their home. */
  readonly exec: Machine["exec"];
  readonly tryExec: Machine["tryExec"];
  readonly writeFile: Machine["writeFile"];
}

/** A container, as seen by its administrator: nothing here goes through the product or a login. */
export class Machine implements AsyncDisposable {
  protected readonly container: StartedTestContainer;
  readonly #image?: ImageName;
  #accounts = 0;

  constructor(container: StartedTestContainer, { image }: MachineOptions) {
    this.container = container;
    this.#image = image;
  }

  get id(): string {
    return this.container.getId();
  }

  /** Runs a line of `sh`, or an argument list. Returns its output less the last newline, and throws if it fails. */
  async exec(command: string | string[], options?: ExecOptions): Promise<string> {
    const { exitCode, stdout, stderr } = await this.tryExec(command, options);
    if (exitCode !== 0) throw new Error(`Exit code ${exitCode} from: ${String(command)}\n${stdout}${stderr}`);
    return stdout.replace(/\n$/, "");
  }

  tryExec(command: string | string[], { user, cwd }: ExecOptions = {}) {
    const argv = typeof command === "string" ? ["sh", "-c", command] : command;
    return this.container.exec(argv, { user, workingDir: cwd });
  }

  /** Makes the folders on the way. Unlike `docker cp`, it works on a tmpfs. */
  async writeFile(path: string, content: string | Uint8Array, options: ExecOptions & { mode?: number } = {}) {
    const script = 'mkdir -p "$(dirname "$1")" && cat >"$1" && chmod "$2" "$1"';
    await this.#feed(["sh", "-c", script, "sh", path, (options.mode ?? 0o644).toString(8)], content, options);
  }

  /** Copies a file or folder of this machine into a folder of the container, under its own name. */
  async copyIn(source: string, folder: string, options: ExecOptions = {}): Promise<void> {
    const archive = await buffer(createTar({ cwd: dirname(source), portable: true }, [basename(source)]));
    await this.#feed(["sh", "-c", 'mkdir -p "$1" && tar -xf - -C "$1"', "sh", folder], archive, options);
  }

  async addAccount(options: AccountOptions = {}): Promise<Account> {
    const number = ++this.#accounts;
    const { name = `user${number}`, uid = 2000 + number, home = `/home/${name}`, password } = options;
    const shell = options.shell ?? (this.#image === "busybox" ? "/bin/sh" : "/bin/bash");
    await this.exec(["sh", "/opt/test/add-account.sh", name, String(uid), home, shell, password ?? ""]);
    const own = { user: name, cwd: home };
    return {
      name,
      uid,
      home,
      password,
      exec: (command, more) => this.exec(command, { ...own, ...more }),
      tryExec: (command, more) => this.tryExec(command, { ...own, ...more }),
      writeFile: (path, content, more) => this.writeFile(path, content, { ...own, ...more }),
    };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.container.stop();
  }

  async #feed(argv: string[], input: string | Uint8Array, { user = "root", cwd = "/" }: ExecOptions): Promise<void> {
    await execa("docker", ["exec", "-i", "-u", user, "-w", cwd, this.id, ...argv], { input });
  }
}

export async function describeContainer(options: MachineOptions): Promise<GenericContainer> {
  const { image = "debian12", hostname, tmpfs = {}, mounts = [], files = {} } = options;
  const container = new GenericContainer(await imageTag(image))
    .withLabels(runLabels())
    .withTmpFs(tmpfs)
    .withBindMounts(mounts)
    .withCopyContentToContainer(Object.entries(files).map(([target, content]) => ({ target, content, mode: 0o644 })))
    .withStartupTimeout(120_000);
  if (options.memoryMb) container.withResourcesQuota({ memory: options.memoryMb / 1024 });
  return hostname ? container.withHostname(hostname) : container;
}
