import { readSync } from "node:fs";

/**
 * Reads what is left in a PTY after its stream has ended. libuv treats a hang-up as the end, while the kernel may still
 * hold some of the program's last output. That is common before libuv 1.52, and rare in 1.52.
 */
export function unreadOutput(fd: number): string {
  const pieces: Buffer[] = [];
  try {
    for (;;) {
      const piece = Buffer.allocUnsafe(4096);
      const length = readSync(fd, piece);
      if (length === 0) break;
      pieces.push(piece.subarray(0, length));
    }
  } catch {
    // Linux reports the real end as EIO.
  }
  return Buffer.concat(pieces).toString();
}
