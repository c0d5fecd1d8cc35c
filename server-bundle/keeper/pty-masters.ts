import { openSync } from "node:fs";

/** The open PTYs. node-pty leaves their descriptors inheritable, and Node cannot change that. */
export const ptyMasters = new Set<{ readonly fd: number }>();

let nowhere: number | undefined;

/** Three pipes, and /dev/null over each PTY. Without that, a child could read and type in every terminal. */
export function stdioWithoutPtys(): ["pipe", "pipe", "pipe", ...(number | "ignore")[]] {
  const cover = (nowhere ??= openSync("/dev/null", "r"));
  const open = new Set([...ptyMasters].map(({ fd }) => fd));
  const length = Math.max(2, ...open) - 2;
  return [
    "pipe",
    "pipe",
    "pipe",
    ...Array.from({ length }, (_, index) => (open.has(index + 3) ? cover : ("ignore" as const))),
  ];
}
