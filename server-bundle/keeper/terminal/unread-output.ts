import { readSync } from "node:fs";

/**
 * What a PTY still holds once its stream has ended. libuv takes a hang-up for the end, while the kernel may have
 * more of a program's last output: often before libuv 1.52, and rarely in it.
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
