import { VibexError } from "#protocol/errors.ts";
import { wslFailure } from "./failure.ts";
import { callWsl, decodeWslOutput, findWsl, type WslResult } from "./wsl-exe.ts";

export interface Distro {
  readonly name: string;
  readonly state: "running" | "stopped";
  /** 1 or 2. */
  readonly version?: number;
  /** Whether `wsl:` alone means this one. */
  readonly isDefault: boolean;
}

/** Utility distros: container tools create these for themselves, and replace them when they update. */
const UTILITY_DISTRO = /^(docker-desktop(-data)?|rancher-desktop(-data)?|podman-(machine-.+|net-usermode))$/i;

/** The distros that a user works in, or none on a machine without wsl.exe. Starts nothing. */
export async function listDistros(): Promise<Distro[]> {
  return findWsl() ? await readDistros() : [];
}

/** The distro that `wsl:` alone means: WSL's default or, if that is a utility distro, the user's only distro. */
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

/** The error for a command that wsl.exe could not start. wsl.exe prints its errors on stdout, and Linux on stderr. */
export async function launchFailure(distro: string, { stdout, stderr }: Omit<WslResult, "failed">) {
  const failure = wslFailure(`${decodeWslOutput(stdout)}\n${stderr.toString()}`);
  if (failure.code !== "wsl_distro_not_found" && failure.code !== "wsl_failed") return failure;
  // Old versions of wsl.exe print no error identifier, so check the list to see whether the distro exists.
  const names = await listNames();
  if (names.some((name) => name.toLowerCase() === distro.toLowerCase())) return failure;
  const others = names.filter((name) => !UTILITY_DISTRO.test(name)).map((name) => ({ name }));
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
  // The header and the states may be translated, so read only the default's `*` and the version in the last column.
  const rows = lines(table).slice(1);
  const userDistros = names.filter((name) => !UTILITY_DISTRO.test(name));
  return userDistros.map((name) => {
    const row = rows.find((line) => line.slice(2).startsWith(`${name}  `));
    return {
      name,
      state: running.includes(name) ? "running" : "stopped",
      version: Number(row?.trimEnd().at(-1)) || undefined,
      isDefault: userDistros.length === 1 || row?.[0] === "*",
    };
  });
}

async function listNames(...filter: string[]): Promise<string[]> {
  const result = await callWsl(["--list", ...filter, "--quiet"]);
  if (result.failed) throw wslFailure(`${decodeWslOutput(result.stdout)}\n${decodeWslOutput(result.stderr)}`);
  return lines(result).map((line) => line.trim());
}

function lines({ stdout }: WslResult): string[] {
  return decodeWslOutput(stdout).split("\n").filter(Boolean);
}

function asTargets(distros: readonly { name: string }[]): string {
  return distros.map(({ name }) => `wsl:${name}`).join(", ");
}
