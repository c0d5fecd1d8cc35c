import { existsSync, lstatSync, readdirSync, readlinkSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { readProcess, signalProcess } from "#node-common/processes/process-table.ts";
import type { Layout } from "../host/layout.ts";
import { versionsInUse } from "../host/versions.ts";

export const KEEPER_PROCESS_NAME = "vibex-keeper";

/** What can be learned about a keeper from the file system, even if it does not answer. */
export interface FoundKeeper {
  readonly socket: string;
  readonly pid: number | undefined;
  readonly versionDir: string | undefined;
}

/** The name holds the process id, so that a keeper which does not answer can still be named and ended. */
export function keeperSocket({ runDir }: Layout, pid: number): string {
  return join(runDir, `keeper.${pid}.sock`);
}

/** The socket on which a keeper serves the work of all keepers together. See `keeper/first-version-service.ts`. */
export function combinedSocket({ runDir }: Layout, pid: number): string {
  return join(runDir, `keepers.${pid}.sock`);
}

/** Version 0.1.0 has one keeper, and knows only this socket. Later versions make it a link to a combined socket. */
export function firstVersionSocket({ runDir }: Layout): string {
  return join(runDir, "keeper-1.sock");
}

/** Every keeper that has a socket. The sockets of those that have died are removed. */
export function findKeepers(layout: Layout): FoundKeeper[] {
  const versions = keeperProcesses(layout);
  const pids = readdirSync(layout.runDir).flatMap((name) => Number(/^keeper\.(\d+)\.sock$/.exec(name)?.[1]) || []);
  for (const pid of pids.filter((pid) => !signalProcess(pid, 0))) removeSockets(layout, pid);
  const found = pids.map((pid) => ({ socket: keeperSocket(layout, pid), pid, versionDir: versions.get(pid) }));
  if (!hasFirstVersionKeeper(layout)) return found;
  const [pid, versionDir] = [...versions].find(([other]) => !pids.includes(other)) ?? [];
  return [...found, { socket: firstVersionSocket(layout), pid, versionDir }];
}

/** The version folder of each live keeper, by its process id, whether or not it has a socket. Empty with no /proc. */
export function keeperProcesses(layout: Layout): Map<number, string> {
  return new Map([...versionsInUse(layout)].filter(([pid]) => readProcess(pid)?.name === KEEPER_PROCESS_NAME));
}

/**
 * Points version 0.1.0's socket at this keeper's combined socket, so that a rollback finds all work. If a keeper of
 * version 0.1.0 is listening on that path, its socket is first renamed to `keeper.PID.sock`.
 */
export function pointFirstVersionSocketAt(layout: Layout, pid: number, firstVersionPid: number | undefined): void {
  if (hasFirstVersionKeeper(layout) && firstVersionPid !== undefined) {
    renameSync(firstVersionSocket(layout), keeperSocket(layout, firstVersionPid));
  }
  linkFirstVersionSocket(layout, combinedSocket(layout, pid));
}

/**
 * Removes the sockets of a keeper that is exiting. If version 0.1.0's socket pointed to it, that is pointed at another
 * keeper.
 */
export function releaseSockets(layout: Layout, pid: number): void {
  if (!existsSync(layout.runDir)) return;
  removeSockets(layout, pid);
  const link = firstVersionSocket(layout);
  const isLink = lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink();
  if (!isLink || readlinkSync(link) !== basename(combinedSocket(layout, pid))) return;
  const others = findKeepers(layout);
  const combined = others.map((other) => combinedSocket(layout, Number(other.pid)));
  const next = [...combined, ...others.map(({ socket }) => socket)].find(existsSync);
  if (next) linkFirstVersionSocket(layout, next);
  else rmSync(link, { force: true });
}

function hasFirstVersionKeeper(layout: Layout): boolean {
  return lstatSync(firstVersionSocket(layout), { throwIfNoEntry: false })?.isSocket() ?? false;
}

function linkFirstVersionSocket(layout: Layout, target: string): void {
  const next = `${firstVersionSocket(layout)}.${process.pid}`;
  rmSync(next, { force: true });
  symlinkSync(basename(target), next);
  renameSync(next, firstVersionSocket(layout));
}

function removeSockets(layout: Layout, pid: number): void {
  for (const path of [keeperSocket(layout, pid), combinedSocket(layout, pid)]) rmSync(path, { force: true });
}
