import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { printable } from "#node-common/printable.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import type { LinkOptions } from "../link.ts";
import type { OptionValues } from "./option-values.ts";
import type { SshTarget } from "./target.ts";

/** The ssh options that apply to one host. */
export class Settings {
  readonly alias: string;
  /** False when the client has no `ssh`, and the config was read without it. */
  readonly hasSsh: boolean;
  readonly #values: OptionValues;
  readonly #defaults: OptionValues;

  constructor(alias: string, values: OptionValues, defaults: OptionValues, hasSsh: boolean) {
    this.alias = alias;
    this.hasSsh = hasSsh;
    this.#values = values;
    this.#defaults = defaults;
  }

  get(name: string): string | undefined {
    return this.all(name)[0];
  }

  all(name: string): readonly string[] {
    return this.#values.get(name) ?? [];
  }

  /** For an option whose value is a comma-separated list. */
  list(name: string): string[] {
    return this.get(name)?.split(",") ?? [];
  }

  /** Whether an option is set, and not to `no`, `false`, `off` or `none`. */
  isOn(name: string): boolean {
    return !["no", "false", "off", "none", undefined].includes(this.get(name));
  }

  /** Whether LogLevel asks that banners be left out. */
  get isQuiet(): boolean {
    return /^(QUIET|SILENT|FATAL|ERROR)$/i.test(this.get("loglevel") ?? "");
  }

  /** The options that differ from the defaults of the installed ssh. This also detects options that are new to us. */
  get changed(): string[] {
    const names = [...this.#values.keys()];
    return names.filter((name) => this.all(name).join("\n") !== this.#defaults.get(name)?.join("\n"));
  }
}

/** Asks `ssh -G`, since only ssh reads its config exactly. */
export async function resolveSettings(
  target: SshTarget,
  { configFile, signal }: Pick<LinkOptions, "configFile" | "signal">,
): Promise<Settings> {
  try {
    const [values, defaults] = await Promise.all([
      readOptionsFromSsh(destination(target, configFile), signal),
      readOptionsFromSsh(destination(target, "none"), signal),
    ]);
    return new Settings(target.host, values, defaults, true);
  } catch (error) {
    if (signal?.aborted) throw new VibexError("cancelled");
    if (hasCode(error, "ENOENT")) {
      const { values, defaults } = (await import("./settings-without-ssh.ts")).readSettings(target, configFile);
      return new Settings(target.host, values, defaults, false);
    }
    const stderr = error instanceof Error && "stderr" in error ? String(error.stderr) : "";
    throw new VibexError("ssh_config_invalid", `ssh cannot work out its settings for ${target.host}.`, {
      detail: printable(stderr).trim() || VibexError.from(error).message,
      cause: error,
    });
  }
}

/** The ssh arguments that name the config and the host. They go last, just before the remote command. */
export function destination({ host, user, port }: SshTarget, configFile: string | undefined): string[] {
  return [
    ...(configFile === undefined ? [] : ["-F", configFile]),
    ...(user === undefined ? [] : ["-l", user]),
    ...(port === undefined ? [] : ["-p", String(port)]),
    "--",
    host,
  ];
}

async function readOptionsFromSsh(args: readonly string[], signal: AbortSignal | undefined): Promise<OptionValues> {
  // Use `execFile` and not execa, because every connection waits for this, and loading execa takes longer than ssh
  // does.
  const { stdout } = await promisify(execFile)("ssh", ["-G", "-T", ...args], { signal, windowsHide: true });
  const values = new Map<string, string[]>();
  for (const [, word = "", value = ""] of stdout.matchAll(/^(\S+) (.*)$/gm)) {
    const name = word.toLowerCase();
    values.set(name, [...(values.get(name) ?? []), value]);
  }
  return values;
}
