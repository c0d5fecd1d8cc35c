import type { Runtime } from "#client/runtime.ts";
import { locateCopy } from "#node-common/copy/file-system.ts";
import { comparePaths } from "#node-common/copy/list-entries.ts";
import type { CopyObserver } from "#node-common/copy/observer.ts";
import { receiveCopy } from "#node-common/copy/receive.ts";
import { sendCopy } from "#node-common/copy/send.ts";
import type { EntryPath, Skipped } from "#protocol/contract/transfer.ts";
import { VibexError } from "#protocol/errors.ts";
import { nameOnHost, ownName } from "./copy-name.ts";

/** How long a copy waits for a lost link. If it is run again later, it resumes its partly copied large files. */
const TIMEOUT_MS = 5 * 60_000;
const MAX_LISTED_SKIPS = 100;

export interface CopyOptions {
  readonly recursive?: boolean;
  readonly signal?: AbortSignal;
  /** In bytes. */
  readonly onProgress?: (progress: { done: number; total: number }) => void;
}

export interface CopyResult {
  /** Where the copy is. */
  readonly path: string;
  readonly files: number;
  readonly bytes: number;
}

/** Copies to the host by the rules of `cp`, across drops. */
export async function upload(
  runtime: Runtime,
  from: string,
  to: string,
  options: CopyOptions = {},
): Promise<CopyResult> {
  const { recursive = false, signal } = options;
  const { path } = await runtime.call("copy.locate", { path: to, name: ownName(from) }, { signal });
  const journal = new Journal(options);
  await runtime.follow("copy.upload", {
    signal,
    offlineTimeoutMs: TIMEOUT_MS,
    input: () => ({ path, recursive }),
    use: (stream) => sendCopy(from, stream, { ...journal.observe(stream.signal), recursive, after: journal.after }),
  });
  return journal.result(path);
}

/** Copies from the host by the rules of `cp`, across drops. The host cannot choose the copy's local name. */
export async function download(
  runtime: Runtime,
  from: string,
  to: string,
  options: CopyOptions = {},
): Promise<CopyResult> {
  const { recursive = false, signal } = options;
  const path = await locateCopy(to, nameOnHost(from));
  const { CopyMessage } = await import("#protocol/contract/transfer.ts");
  const validate = (message: unknown) => {
    const { data } = CopyMessage.safeParse(message);
    if (data) return data;
    throw new VibexError("copy_refused", "The host sent a malformed message, so the copy was stopped.");
  };
  const journal = new Journal(options);
  await runtime.follow("copy.download", {
    signal,
    offlineTimeoutMs: TIMEOUT_MS,
    input: () => ({ path: from, recursive, after: journal.after }),
    use: (stream) => receiveCopy(path, stream, { ...journal.observe(stream.signal), recursive, validate }),
  });
  return journal.result(path);
}

/** What a copy has done so far, over all of its attempts. */
class Journal {
  after: EntryPath | undefined;
  readonly #onProgress: CopyOptions["onProgress"];
  readonly #skipped = new Map<string, string>();
  #totals = { files: 0, bytes: 0 };

  constructor({ onProgress }: CopyOptions) {
    this.#onProgress = onProgress;
  }

  /** Returns the observer for one attempt. It stops reporting progress once the signal is aborted. */
  observe(signal: AbortSignal): CopyObserver {
    let done = 0;
    return {
      started: ({ files, bytes, bytesDone }) => {
        this.#totals = { files, bytes };
        done = bytesDone;
      },
      moved: (bytes) => {
        done += bytes;
        if (!signal.aborted) this.#onProgress?.({ done, total: Math.max(done, this.#totals.bytes) });
      },
      stored: (last: EntryPath, skipped: readonly Skipped[]) => {
        if (!this.after || comparePaths(last, this.after) > 0) this.after = last;
        for (const { path, reason } of skipped) this.#skipped.set(path.join("/"), reason);
      },
    };
  }

  result(path: string): CopyResult {
    const { size } = this.#skipped;
    if (size === 0) return { path, ...this.#totals };
    const whole = this.#skipped.get("");
    if (whole) throw new VibexError("file_failed", `Nothing was copied to ${JSON.stringify(path)}: ${whole}.`);
    const listed = [...this.#skipped]
      .slice(0, MAX_LISTED_SKIPS)
      .map(([name, why]) => `${JSON.stringify(name)}: ${why}`);
    throw new VibexError("copy_incomplete", `Copied to ${JSON.stringify(path)}, all but ${size} of the entries.`, {
      detail: [...listed, ...(size > listed.length ? [`and ${size - listed.length} more`] : [])].join("\n"),
    });
  }
}
