import { createHash } from "node:crypto";
import { EventEmitter } from "node:events";
import { lstat } from "node:fs/promises";
import { join } from "node:path";
import type { GitStatus } from "#protocol/contract/git.ts";
import type { Stream } from "#protocol/wire/stream.ts";
import type { Git } from "./git.ts";
import { parseStatus, printStatus } from "./status.ts";

const SHORTEST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 60_000;
/**
 * The pause is this many times as long as the last `git status` took, so that polling takes at most a tenth of the
 * time.
 */
const PAUSE_FACTOR = 9;
/** The changed files whose content is watched too. */
const MAX_FOLLOWED_FILES = 500;

/** Polls, because file events would need a watch on every folder, of which the host allows few. */
export class StatusWatches {
  readonly #changes = new EventEmitter().setMaxListeners(0);

  /** Makes the watchers of a folder read and send its status at once. */
  changed(path: string): void {
    this.#changes.emit(path);
  }

  async serve(open: () => Git, stream: Stream<GitStatus>): Promise<void> {
    let sent = "";
    while (!stream.signal.aborted) {
      const git = open();
      const { promise: woken, resolve } = Promise.withResolvers<void>();
      let hasChangedSince = false;
      const wake = (): void => {
        hasChangedSince = true;
        resolve();
      };
      this.#changes.on(git.cwd, wake);
      stream.signal.addEventListener("abort", wake);
      let timer: NodeJS.Timeout | undefined;
      try {
        const started = performance.now();
        const printed = await printStatus(git);
        const status = parseStatus(git, printed);
        const seen = await fingerprint(git.cwd, printed, status);
        const pause = (performance.now() - started) * PAUSE_FACTOR;
        if (seen !== sent && !hasChangedSince) await stream.send(status);
        timer = setTimeout(resolve, Math.min(Math.max(pause, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS));
        await woken;
        // After a change, the client shows the status from that change's reply, so the next status must be sent even if
        // it equals the last.
        sent = hasChangedSince ? "" : seen;
      } finally {
        clearTimeout(timer);
        this.#changes.off(git.cwd, wake);
        stream.signal.removeEventListener("abort", wake);
      }
    }
  }
}

async function fingerprint(root: string, printed: Buffer, { files, operation }: GitStatus): Promise<string> {
  const stamps = files.slice(0, MAX_FOLLOWED_FILES).map(({ path }) =>
    lstat(join(root, path)).then(
      ({ size, ctimeMs }) => `${size} ${ctimeMs}`,
      () => "gone",
    ),
  );
  return createHash("sha256")
    .update(printed)
    .update([operation, ...(await Promise.all(stamps))].join())
    .digest("hex");
}
