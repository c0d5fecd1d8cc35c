import { glob, mkdir, stat } from "node:fs/promises";
import { join } from "node:path";
import type { BackupList } from "#desktop/bridge/views.ts";
import { backUp } from "#orchestrator/backup/back-up.ts";
import { readBackup, restore } from "#orchestrator/backup/restore.ts";
import { clientPaths } from "#orchestrator/package/client-paths.ts";
import type { Call } from "#protocol/wire/callee.ts";
import type { Host } from "./host.ts";
import { confirmInWindow, separateLogin } from "./upkeep.ts";

/** Lists a host's backups, newest first. */
export async function listBackups(host: Host, call: Call): Promise<BackupList> {
  const folder = folderOf(host, call);
  const backups = await Array.fromAsync(glob("*.backup", { cwd: folder }), async (name) => {
    const { size, mtimeMs } = await stat(join(folder, name));
    return { name, bytes: size, madeAt: mtimeMs };
  });
  return { folder, backups: backups.sort((one, other) => other.madeAt - one.madeAt) };
}

export async function makeBackup(host: Host, call: Call): Promise<string> {
  const folder = folderOf(host, call);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const file = join(folder, `${new Date().toISOString().replaceAll(/[-:.]/g, "")}.backup`);
  await backUp(host.readyRuntime, { file, signal: call.signal });
  return "The backup was made.";
}

export async function restoreBackup(host: Host, name: string, call: Call): Promise<string> {
  const backup = await readBackup(join(folderOf(host, call), name));
  await using route = await separateLogin(host, call);
  const { kept, warnings } = await restore(route, { backup, confirm: confirmInWindow(host, call) });
  host.resume();
  if (kept) host.notice(`The data that the backup replaced is in ${kept} on the host.`);
  for (const warning of warnings) host.notice(warning);
  return "The backup was restored.";
}

/** A window may not choose paths on this computer, so each host has a fixed folder for its backups. */
function folderOf(host: Host, { signal }: Call): string {
  const name = `host-${encodeURIComponent(host.view.id)}`;
  return join(clientPaths(host.settings(signal).home).home, "backups", name);
}
