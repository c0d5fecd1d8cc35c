import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { openSync } from "node:fs";
import { VibexError } from "#protocol/errors.ts";
import { spawnWithRaisedOomScore } from "./host-memory.ts";

type Stdio = "pipe" | "inherit" | number;

/** The open PTYs. node-pty leaves their descriptors inheritable, and Node cannot change that. */
export const ptyMasters = new Set<{ readonly fd: number }>();

let devNull: number | undefined;

/**
 * Starts any child of the keeper that has no PTY. In the child, each PTY's descriptor is replaced by /dev/null.
 * Otherwise the child could read from and type in every terminal.
 */
export function spawnChild<Child extends ChildProcess = ChildProcess>(
  file: string,
  args: string[],
  { stdio, ...options }: Omit<SpawnOptions, "stdio"> & { stdio: readonly [Stdio, Stdio, Stdio] },
): Child {
  const cover = (devNull ??= openSync("/dev/null", "r"));
  const open = new Set([...ptyMasters].map(({ fd }) => fd));
  const length = Math.max(2, ...open) - 2;
  const covers = Array.from({ length }, (_, index) => (open.has(index + 3) ? cover : ("ignore" as const)));
  const child = spawnWithRaisedOomScore(() => spawn(file, args, { ...options, stdio: [...stdio, ...covers] }));
  // With no descriptors left, Node gives a child that has no pipes, and reports the failure only later.
  if (!child.stdio) {
    child.on("error", () => {});
    throw new VibexError("host_limit", "The host's limit of open files is reached, so no program can be started.");
  }
  return child as Child;
}
