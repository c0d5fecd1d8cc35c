import { VibexError } from "#protocol/errors.ts";
import { wslFailure } from "./failure.ts";
import { callWsl, findWsl, ownText, type WslResult } from "./wsl-exe.ts";

export interface Distro {
  readonly name: string;
  readonly state: "running" | "stopped";
  /** 1 or 2. */
  readonly version?: number;
  /** Whether `wsl:` alone means this one. */
  readonly isDefault: boolean;
}

/** Container tools keep distros of their own, and replace them when they update. */
const utility = /^(docker-desktop(-data)?|rancher-desktop(-data)?|podman-(machine-.+|net-usermode))$/i;

/** The distros that a user works in, or none on a machine without wsl.exe. Starts nothing. */
export async function listDistros(): Promise<Distro[]> {
  return findWsl() ? await readDistros() : [];
}

/** What `wsl:` alone means: WSL's default distro or, where that is a utility one, the only other. */
export async function defaultDistro(): Promise<string> {
  const distros = await readDistros();
  const found = distros.find((distro) => distro.isDefault);
  if (found) return found.name;
  if (distros.length === 0) throw new VibexError("wsl_no_distro");
  throw new VibexError("wsl_distro_not_found", "WSL's default distro belongs to a container tool.", {
    next: `Name one of ${asTargets(distros)}, or change the default with \`wsl --set-default NAME\`.`,
  });
}

export async function isDistroRunning(distro: string): Promise<boolean> {
  return (await listNames("--running")).some((name) => name.toLowerCase() === distro.toLowerCase());
}

/** The error for a command that wsl.exe could not start. Its own errors are on stdout, and Linux's on stderr. */
export async function launchFailure(distro: string, { stdout, stderr }: Omit<WslResult, "failed">) {
  const failure = wslFailure(`${ownText(stdout)}\n${stderr.toString()}`);
  if (failure.code !== "wsl_distro_not_found" && failure.code !== "wsl_failed") return failure;
  // Old versions give no identifier, so the list decides.
  const names = await listNames();
  if (names.some((name) => name.toLowerCase() === distro.toLowerCase())) return failure;
  const others = names.filter((name) => !utility.test(name)).map((name) => ({ name }));
  if (others.length === 0) return new VibexError("wsl_no_distro");
  return new VibexError("wsl_distro_not_found", `WSL has no distro named ${distro}.`, {
    next: `Name one of ${asTargets(others)}.`,
  });
}

async function readDistros(): Promise<Distro[]> {
  const [names, running, table] = await Promise.all([
    listNames(),
    listNames("--running"),
    callWsl(["--list", "--verbose"]),
  ]);
  // The header and the states may be translated, so only the marker and the last column are read.
  const rows = lines(table).slice(1);
  const own = names.filter((name) => !utility.test(name));
  return own.map((name) => {
    const row = rows.find((line) => line.slice(2).startsWith(`${name}  `));
    return {
      name,
      state: running.includes(name) ? "running" : "stopped",
      version: Number(row?.trimEnd().at(-1)) || undefined,
      isDefault: own.length === 1 || row?.[0] === "*",
    };
  });
}

async function listNames(...filter: string[]): Promise<string[]> {
  const result = await callWsl(["--list", ...filter, "--quiet"]);
  if (result.failed) throw wslFailure(`${ownText(result.stdout)}\n${ownText(result.stderr)}`);
  return lines(result).map((line) => line.trim());
}

function lines({ stdout }: WslResult): string[] {
  return ownText(stdout).split("\n").filter(Boolean);
}

function asTargets(distros: readonly { name: string }[]): string {
  return distros.map(({ name }) => `wsl:${name}`).join(", ");
}
