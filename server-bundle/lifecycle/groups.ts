import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import { userEnvironment } from "../host/user-environment.ts";

const LOOKUP_MS = 3_000;

/**
 * Returns a warning if the account has joined a group since the keeper started. A process keeps the groups that it
 * started with, and every terminal inherits the keeper's. There is no warning where this cannot be known.
 */
export async function groupsWarning(keeperPid: number | null): Promise<string | undefined> {
  const env = userEnvironment();
  if (!env.USER || keeperPid === null) return undefined;
  try {
    // By name, `id` asks the user database. This process's own groups may come from a login as old as the keeper's.
    const { stdout } = await promisify(execFile)("id", ["-G", "--", env.USER], { env, timeout: LOOKUP_MS });
    const status = await readFile(`/proc/${keeperPid}/status`, "utf8");
    const held = status.match(/^(Gid|Groups):.*/gm)?.flatMap((line) => line.split(/\s/)) ?? [];
    const missing = stdout
      .trim()
      .split(" ")
      .filter((group) => !held.includes(group));
    if (missing.length === 0) return undefined;
    return `Terminals here lack groups that your account has joined since the server started (${missing.join(", ")}). Run \`vibex stop\` when you can end your work, and connect again.`;
  } catch {
    return undefined;
  }
}
