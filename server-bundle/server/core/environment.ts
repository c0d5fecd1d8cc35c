import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { accessSync, constants, existsSync, statSync } from "node:fs";
import { basename, delimiter, resolve } from "node:path";
import { VibexError } from "#protocol/errors.ts";

export type Variables = Record<string, string>;

/** A shell whose startup files take longer than this is probably waiting for input. */
const CAPTURE_TIMEOUT_MS = 10_000;
/** These describe the shell that printed them, not the user. */
const SHELL_STATE = ["_", "PWD", "OLDPWD", "SHLVL", "TERM", "PS1"];
/** The real locale variables. Others, such as LC_TERMINAL, only use the prefix because sshd forwards `LC_*`. */
const LOCALE_CATEGORY =
  /^LC_(COLLATE|MESSAGES|MONETARY|NUMERIC|TIME|PAPER|NAME|ADDRESS|TELEPHONE|MEASUREMENT|IDENTIFICATION)$/;
/** WSL appends the Windows PATH, and a startup file may put it first. */
const WINDOWS_FOLDER = /^\/mnt\/[a-z]\//;

/** The environments that the user's programs start in. */
export class Environment {
  readonly home: string;
  readonly shell: string;
  /** Applied on top of both `base` and `login`. A variable that is undefined here is removed. */
  readonly overrides = new Map<string, string | undefined>();
  readonly #base: Promise<Variables>;
  #login: Promise<Variables> | undefined;

  constructor(inherited: Variables) {
    this.#base = withUtf8Locale(inherited);
    this.home = inherited.HOME ?? "/";
    this.shell = inherited.SHELL || "/bin/sh";
  }

  /** What the SSH login had, with a UTF-8 locale. For login shells, which read the startup files themselves. */
  async base(): Promise<Variables> {
    return this.#overridden(await this.#base);
  }

  /** What an interactive login shell ends up with. For every other program. */
  async login(): Promise<Variables> {
    this.#login ??= this.#base.then((base) => this.#capture(base));
    return this.#overridden(await this.#login);
  }

  refresh(): Promise<Variables> {
    this.#login = undefined;
    return this.login();
  }

  /** Finds a program as the user's shell would, with the environment to run it in. */
  async locate(program: string, cwd = this.home): Promise<{ file: string; env: Variables }> {
    let env = await this.login();
    let file = findProgram(program, env, cwd);
    if (!file && !program.includes("/")) {
      // It may have been installed since, with a new line in a startup file.
      env = await this.refresh();
      file = findProgram(program, env, cwd);
    }
    if (file) return { file, env };
    if (program.includes("/") && existsSync(resolve(cwd, program))) {
      throw new VibexError("command_not_runnable", `${program} is not an executable file.`);
    }
    throw new VibexError("command_not_found", `${program}: no such program on the host.`, {
      detail: program.includes("/") ? undefined : `PATH=${env.PATH}`,
    });
  }

  #overridden(variables: Variables): Variables {
    const entries = [...new Map([...Object.entries(variables), ...this.overrides])];
    return Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== undefined));
  }

  async #capture(base: Variables): Promise<Variables> {
    const marker = randomUUID();
    const command = `echo ${marker}; env -0; echo ${marker}`;
    // csh takes -l only by itself, and then reads its commands from stdin.
    const isCsh = basename(this.shell).endsWith("csh");
    const output = await outputOf(this.shell, isCsh ? ["-l"] : ["-l", "-i", "-c", command], base, isCsh ? command : "");
    const entries = (output.split(`${marker}\n`)[1] ?? "").split("\0").flatMap((line) => {
      const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(line) ?? [];
      return name && !SHELL_STATE.includes(name) ? [[name, value] as const] : [];
    });
    const variables: Variables = entries.length > 0 ? Object.fromEntries(entries) : base;
    const folders = (variables.PATH ?? "").split(delimiter);
    const linuxFirst = folders.toSorted((a, b) => Number(WINDOWS_FOLDER.test(a)) - Number(WINDOWS_FOLDER.test(b)));
    return { ...variables, PATH: linuxFirst.join(delimiter) };
  }
}

export function findProgram(program: string, env: Variables, cwd: string): string | undefined {
  const folders = program.includes("/") ? [""] : (env.PATH ?? "").split(delimiter);
  return folders.map((folder) => resolve(cwd, folder, program)).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/**
 * Keeps the user's locale if it is UTF-8 and is installed on the host. Otherwise picks one that is, as our terminals
 * always use UTF-8.
 */
async function withUtf8Locale(variables: Variables): Promise<Variables> {
  const canonical = (name: string): string => name.toLowerCase().replace("utf-8", "utf8");
  const available = (await outputOf("locale", ["-a"], variables)).split("\n").map(canonical);
  const isUsable = (name = ""): boolean => canonical(name).includes("utf8") && available.includes(canonical(name));
  const kept = Object.entries(variables).filter(([name, value]) => {
    if (name === "LC_ALL" || name === "LC_CTYPE") return isUsable(value);
    return !LOCALE_CATEGORY.test(name) || available.includes(canonical(value));
  });
  const LANG = [variables.LANG, "C.UTF-8", "en_US.UTF-8", ...available].find(isUsable) ?? "C.UTF-8";
  return { ...Object.fromEntries(kept), LANG };
}

/** Whatever a program prints before it ends, fails or runs out of time. */
function outputOf(file: string, args: string[], env: Variables, input = ""): Promise<string> {
  return new Promise((done) => {
    const options = { env, cwd: env.HOME, timeout: CAPTURE_TIMEOUT_MS, killSignal: "SIGKILL" } as const;
    const child = execFile(file, args, options, (_error, stdout) => done(stdout));
    // A startup file may leave a daemon behind that holds these open.
    child.on("exit", () => setTimeout(() => [child.stdout, child.stderr].map((pipe) => pipe?.destroy()), 100));
    child.stdin?.on("error", () => {}).end(`${input}\n`);
  });
}
