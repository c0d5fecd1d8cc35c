import type { BackupSummary } from "#protocol/installation/backup.ts";

/** The noun for one row of each table that the summary counts. */
const COUNTED = {
  projects: "project",
  workspaces: "workspace",
  notebooks: "notebook",
  layouts: "layout",
  terminals: "terminal record",
  agents: "agent session",
  devices: "device",
  audit: "audit line",
};

/** What a backup holds and what it does not, in lines of text. */
export function describeBackup({ hostname, createdAt, version, rows }: BackupSummary): string[] {
  const counts = Object.entries(COUNTED).map(
    ([table, noun]) => `${rows[table] ?? 0} ${noun}${rows[table] === 1 ? "" : "s"}`,
  );
  return [
    `Made on ${hostname} at ${new Date(createdAt).toISOString().slice(0, 19)}Z by vibex-server ${version}.`,
    `In it: ${counts.join(", ")}.`,
    "Not in it: your files, repositories, worktrees and uploads; processes and terminal output; agent presets, provider keys and sign-ins; the server's private key.",
    "It is not encrypted, and holds notebooks, agent timelines and the commands of terminals as they were written.",
  ];
}
