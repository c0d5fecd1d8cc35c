import { openSync } from "node:fs";

/** The descriptors of the open PTYs. node-pty leaves them inheritable, and Node cannot change that. */
export const ptyMasters = new Set<number>();

let nowhere: number | undefined;

/** Three pipes, and /dev/null over each PTY. Without that, a child could read and type in every terminal. */
export function stdioWithoutPtys(): ["pipe", "pipe", "pipe", ...(number | "ignore")[]] {
  const cover = (nowhere ??= openSync("/dev/null", "r"));
  const length = Math.max(2, ...ptyMasters) - 2;
  return [
    "pipe",
    "pipe",
    "pipe",
    ...Array.from({ length }, (_, index) => (ptyMasters.has(index + 3) ? cover : ("ignore" as const))),
  ];
}
