import { openSync, readFileSync, writeSync } from "node:fs";
import { totalmem } from "node:os";

const MIB = 2 ** 20;
/** The machine's memory, or the limit of the container or cgroup if that is lower. */
const HOST_BYTES = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);

/** What all terminals together may hold of scrollback, screens and output to replay. */
export const TERMINAL_MEMORY_BYTES = Math.min(HOST_BYTES / 8, 512 * MIB);

/** About the largest that a keeper gets: Node itself, and the terminals' share. */
const KEEPER_BYTES = 96 * MIB + TERMINAL_MEMORY_BYTES;
const SCORE_FILE = "/proc/self/oom_score_adj";
const MAX_SCORE = 1000;

/** Kept open, so that the score can be put back even when the child has taken the last free descriptor. */
let scoreFile: { readonly fd: number; readonly own: number } | undefined;

/**
 * Starts a child process that Linux will kill before the keeper when memory runs out.
 *
 * Only root may lower a score, so the child's is raised, by just the keeper's size in thousandths of the host's
 * memory. Any more, and an idle shell would be killed before a runaway program that was started outside Vibex. The
 * keeper raises its own score while it forks, so that even the child's first children inherit it.
 */
export function spawnWithRaisedOomScore<Child>(spawn: () => Child): Child {
  scoreFile ??= openScoreFile();
  if (!scoreFile) return spawn();
  const { fd, own } = scoreFile;
  writeSync(fd, String(Math.min(MAX_SCORE, own + Math.ceil((MAX_SCORE * KEEPER_BYTES) / HOST_BYTES))));
  try {
    return spawn();
  } finally {
    writeSync(fd, String(own));
  }
}

/** Returns undefined where the score cannot be changed, as on macOS and in some sandboxes. */
function openScoreFile(): typeof scoreFile {
  try {
    const own = Number(readFileSync(SCORE_FILE, "utf8"));
    const fd = openSync(SCORE_FILE, "w");
    writeSync(fd, String(own));
    return { fd, own };
  } catch {
    return undefined;
  }
}
