import type { HostShell, ScriptReply, ScriptRequest } from "./host-shell.ts";
import common from "./scripts/common.sh" with { type: "text" };
import machine from "./scripts/machine.sh" with { type: "text" };

const DEFAULT_INSTALL_DIR = "~/.local/share/vibex-remote";

export interface HostOptions {
  /** On the host: absolute, or relative to the home folder. */
  readonly installDir?: string;
  readonly signal?: AbortSignal;
}

export interface HostScriptReply extends ScriptReply {
  /** The values of the script's `name=value` lines that have this name. */
  readonly facts: (name: string) => string[];
}

/** Runs one of the scripts that manage an installation, preceded by the shared shell functions. */
export async function runHostScript(
  shell: HostShell,
  script: string,
  { installDir, args = [], payload, signal }: HostOptions & ScriptRequest,
): Promise<HostScriptReply> {
  const reply = await shell.run([machine, common, script].join("\n"), {
    args: [installDir || DEFAULT_INSTALL_DIR, ...args],
    payload,
    signal,
  });
  const lines = reply.stdout.split("\n");
  const facts = (name: string) =>
    lines.filter((line) => line.startsWith(`${name}=`)).map((line) => line.slice(name.length + 1));
  return { ...reply, facts };
}
