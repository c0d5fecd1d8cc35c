import { readdirSync, readFileSync } from "node:fs";
import { hasCode } from "#protocol/errors.ts";

export interface ProcessEntry {
  readonly pid: number;
  readonly name: string;
  readonly parent: number;
  readonly group: number;
  readonly session: number;
  /** The group in the foreground of its terminal, or -1. */
  readonly foregroundGroup: number;
  /** In clock ticks since the boot. */
  readonly startedAt: number;
  /** Processor time so far, over all of its threads. */
  readonly cpuMs: number;
}

/** Linux reports times in hundredths of a second, whatever its own clock rate is. */
const TICK_MS = 10;

/** Live processes, from Linux's /proc. Elsewhere the list is empty. */
export function listProcesses(): ProcessEntry[] {
  if (process.platform !== "linux") return [];
  return readdirSync("/proc").flatMap((entry) => (/^\d+$/.test(entry) && readProcess(Number(entry))) || []);
}

/** Returns undefined for a process that has ended, even if it is not yet reaped. */
export function readProcess(pid: number): ProcessEntry | undefined {
  const stat = readProcFile(pid, "stat");
  if (!stat) return undefined;
  // The name may itself hold spaces and brackets.
  const nameEnd = stat.lastIndexOf(")");
  const fields = stat.slice(nameEnd + 2).split(" ");
  const [state, parent, group, session, , foregroundGroup] = fields;
  if (state === "Z") return undefined;
  const name = stat.slice(stat.indexOf("(") + 1, nameEnd);
  return {
    pid,
    // Linux reports the name of the main thread, which Node sets to "MainThread".
    name: name === "MainThread" ? "node" : name,
    parent: Number(parent),
    group: Number(group),
    session: Number(session),
    foregroundGroup: Number(foregroundGroup),
    startedAt: Number(fields[19]),
    cpuMs: (Number(fields[11]) + Number(fields[12])) * TICK_MS,
  };
}

/** A process's resident memory, or 0 if that cannot be read. */
export function residentBytes(pid: number): number {
  return 1024 * Number(/^VmRSS:\s*(\d+)/m.exec(readProcFile(pid, "status") ?? "")?.[1] ?? 0);
}

function readProcFile(pid: number, name: string): string | undefined {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return undefined;
  }
}

/** Signals a process, or a group by its negated id. False if there is none that we may signal. */
export function signalProcess(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch (error) {
    if (hasCode(error, "ESRCH", "EPERM")) return false;
    throw error;
  }
}
