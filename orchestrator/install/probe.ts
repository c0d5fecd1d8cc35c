import { VibexError } from "#protocol/errors.ts";
import type { Platform } from "#protocol/installation/manifest.ts";
import { LAYOUT_VERSION, releaseOf } from "#protocol/installation/reports.ts";
import { type HostOptions, runHostScript } from "./host-script.ts";
import type { HostShell } from "./host-shell.ts";
import probeScript from "./scripts/probe.sh" with { type: "text" };

const PLATFORMS: Readonly<Record<string, Platform>> = {
  "Linux x86_64": "linux-x64",
  "Linux aarch64": "linux-arm64",
  "Linux arm64": "linux-arm64",
  "Darwin x86_64": "darwin-x64",
  "Darwin arm64": "darwin-arm64",
};

export interface InstalledVersion {
  readonly id: string;
  readonly version: string;
  readonly launcher: string;
  /** Runs on the compat layer. */
  readonly compat: boolean;
  /** Has all of its files. */
  readonly whole: boolean;
}

export interface HostFacts {
  /** The install folder, as an absolute path. */
  readonly root: string;
  /** As `uname -sm` prints it. */
  readonly system: string;
  readonly kernel: string;
  readonly platform?: Platform;
  /** Identifies this machine among those that share a home folder. */
  readonly machine: string;
  readonly stateDir: string;
  /** Whether `stateDir` exists. It still does after an uninstall that kept the data. */
  readonly hasState: boolean;
  readonly missingTools: readonly string[];
  /** In WSL: the install folder is on a drive of Windows. */
  readonly windowsDrive: boolean;
  /** The SHA-256 of each layer that is installed with all of its files. */
  readonly layers: readonly string[];
  readonly current?: InstalledVersion;
  readonly previous?: InstalledVersion;
  /** A server or a keeper is running. A keeper goes on holding work after its server has died. */
  readonly busy: boolean;
  /**
   * A 0.1.0 server is running a `vibex exec` command, which would end with that server. Never set for later versions.
   */
  readonly runsCommand: boolean;
  readonly pinned: boolean;
  /** The release that last failed to start here. Connecting does not try it again. */
  readonly failedVersion?: string;
}

/**
 * Reads the host's platform and what is installed, in one round trip. Changes nothing.
 * Throws if the install folder holds anything that we did not create, since we run programs and delete files there.
 */
export async function probe(shell: HostShell, { installDir, signal }: HostOptions): Promise<HostFacts> {
  if (installDir && /\p{Cc}/u.test(installDir)) {
    throw new VibexError("invalid_input", "The install folder's name holds a control character.");
  }
  const { facts, exitCode, stderr } = await runHostScript(shell, probeScript, { installDir, signal });
  const [root] = facts("root");
  if (exitCode !== 0 || !root) {
    throw new VibexError("command_not_run", "The host's sh could not run the probe.", { detail: stderr });
  }
  const [layout] = facts("layout");
  if (Number(layout) > LAYOUT_VERSION) {
    throw new VibexError("layout_too_new", `${root} has layout ${layout}, and this client knows ${LAYOUT_VERSION}.`);
  }
  const obstacles = facts("obstacle").join(", ");
  if (obstacles) {
    throw new VibexError("install_dir_unusable", `${obstacles} is in the way: Vibex Remote did not make it.`, {
      next: "Move it aside, or choose another folder with `vibex connect HOST --install-dir DIR`.",
    });
  }
  const [system = ""] = facts("system");
  const [machine = ""] = facts("machine");
  const stateDir = `${root}/machines/${machine}`;
  const installed = (role: "current" | "previous"): InstalledVersion | undefined => {
    const [id] = facts(role);
    if (!id) return undefined;
    return {
      id,
      version: releaseOf(id),
      launcher: `${stateDir}/${role}/vibex-server`,
      compat: facts("compat").includes(role),
      whole: facts("whole").includes(role),
    };
  };
  return {
    root,
    system,
    kernel: facts("kernel").join(),
    platform: PLATFORMS[system],
    machine,
    stateDir,
    hasState: facts("state").length > 0,
    missingTools: facts("missing"),
    windowsDrive: facts("windows-drive").length > 0,
    layers: facts("layer"),
    current: installed("current"),
    previous: installed("previous"),
    busy: facts("busy").length > 0,
    runsCommand: facts("command").length > 0,
    pinned: facts("pinned").length > 0,
    failedVersion: facts("failed")[0],
  };
}

/** The platform to install for. Throws if the server cannot be installed on this host. */
export function installablePlatform(host: HostFacts): Platform {
  if (host.missingTools.length > 0) {
    throw new VibexError("tool_missing", `The host has no ${host.missingTools.join(", ")} on its PATH.`);
  }
  if (host.windowsDrive) {
    throw new VibexError(
      "install_dir_unusable",
      `${host.root} is on a Windows drive, which keeps no Linux permissions.`,
      {
        next: "Choose a folder on the distro's own disk with `vibex connect HOST --install-dir DIR`.",
      },
    );
  }
  if (!host.platform) throw new VibexError("platform_unsupported", `No server is built for ${host.system}.`);
  return host.platform;
}

/** The path of `vibex-server` that remains valid across upgrades. */
export function currentLauncher({ stateDir }: HostFacts): string {
  return `${stateDir}/current/vibex-server`;
}
