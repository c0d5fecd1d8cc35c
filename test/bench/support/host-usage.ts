import type { SshWorld } from "../../support/world.ts";

/** The account's server, keepers and parsers. */
export async function ourProcesses({ account }: SshWorld): Promise<number[]> {
  const pids = await account.exec(`ps -o pid=,comm= -u ${account.uid} | awk '$2 ~ /^vibex-/ { print $1 }'`);
  return pids.split("\n").map(Number);
}

/** The proportional set size of these processes together. */
export async function megabytes({ account }: SshWorld, pids: number[]): Promise<number> {
  const files = pids.map((pid) => `/proc/${pid}/smaps_rollup`);
  return Number(await account.exec(["awk", "/^Pss:/ { total += $2 } END { print total }", ...files])) * 1.024e-3;
}

/** Processor time so far, over all their threads. */
export async function cpuMilliseconds({ account }: SshWorld, pids: number[]): Promise<number> {
  const files = pids.map((pid) => `/proc/${pid}/task/*/schedstat`).join(" ");
  return Number(await account.exec(`cat ${files} | awk '{ total += $1 } END { print total / 1e6 }'`));
}
