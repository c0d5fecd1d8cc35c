import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { execa } from "execa";

/** For each Debian package, the programs that show it is installed. Any one of them is enough. */
const PROGRAMS = {
  shellcheck: ["shellcheck"],
  "openssh-client": ["ssh"],
  git: ["git"],
  procps: ["ps"],
  tmux: ["tmux"],
  "xz-utils": ["xz"],
  zsh: ["zsh"],
  fish: ["fish"],
  chromium: ["chromium", "chromium-browser", "google-chrome"],
};
type DebianPackage = keyof typeof PROGRAMS;

export const ALL_PROGRAMS = Object.keys(PROGRAMS) as DebianPackage[];

let updated: Promise<unknown> | undefined;

/** Installs what is missing when it can, as root on Debian. Otherwise ends the run, saying what to install. */
export async function requirePrograms(wanted: readonly DebianPackage[]): Promise<void> {
  const missing = wanted.filter((name) => !PROGRAMS[name].some(isOnPath));
  if (missing.length === 0) return;
  if (!canInstall()) {
    console.error(`Install these first: ${missing.join(", ")}. On Debian: sudo apt-get install ${missing.join(" ")}`);
    process.exit(1);
  }
  await installPackages(missing);
}

export function canInstall(): boolean {
  return process.getuid?.() === 0 && existsSync("/etc/debian_version");
}

export async function installPackages(names: readonly string[], { recommends = false } = {}): Promise<void> {
  console.error(`Installing with apt-get: ${names.join(", ")}`);
  const apt = execa({ stdin: "ignore", env: { DEBIAN_FRONTEND: "noninteractive" } });
  // Ignore a failed update. One dead package source causes that, though the others may have all that is needed.
  updated ??= apt("apt-get", ["update", "-qq", "-o", "Acquire::Retries=1"], { reject: false });
  await updated;
  const options = ["-o", `APT::Install-Recommends=${recommends}`, "-o", "DPkg::Lock::Timeout=300"];
  await apt("apt-get", ["install", "-qq", ...options, ...names]);
}

export function isOnPath(program: string): boolean {
  const file = process.platform === "win32" ? `${program}.exe` : program;
  return (process.env.PATH ?? "").split(delimiter).some((folder) => existsSync(join(folder, file)));
}
