import { createHash } from "node:crypto";
import type { Stats } from "node:fs";
import type { CopyEntry, CopyMessage, CopyReply, EntryPath, FileEntry } from "#protocol/contract/transfer.ts";
import { failureReason } from "#protocol/errors/file-error.ts";
import { VibexError } from "#protocol/errors.ts";
import { joinBytes, NO_BYTES } from "#protocol/wire/frames.ts";
import { messagesOf, type Stream } from "#protocol/wire/stream.ts";
import {
  CHUNK_BYTES,
  close,
  hashPrefix,
  joinPath,
  mapConcurrently,
  open,
  readFile,
  readRange,
  stat,
} from "./file-system.ts";
import { comparePaths, listEntries } from "./list-entries.ts";
import type { CopyObserver } from "./observer.ts";

const BATCH_ENTRIES = 256;
/**
 * From this size on, the sender asks how much of the file the receiver already has. That costs a round trip, which is
 * negligible for such a file.
 */
const ASK_FROM_BYTES = 16 * 1024 * 1024;

export interface SendOptions extends CopyObserver {
  readonly recursive: boolean;
  /** The last entry that an earlier attempt stored. */
  readonly after?: EntryPath;
}

type Have = Extract<CopyReply, { type: "have" }>;

/**
 * Sends a file or a folder. Small files are sent in batches. The sender waits for an answer only before a large file.
 */
export async function sendCopy(
  root: string,
  stream: Stream<CopyMessage, CopyReply>,
  options: SendOptions,
): Promise<void> {
  const { after } = options;
  const all = await listEntries(root, options.recursive, stream.signal);
  // Send every folder again when resuming, because the receiver writes only into folders that it has been sent.
  const remaining = all.filter(({ kind, path }) => !after || kind === "folder" || comparePaths(path, after) > 0);
  const count = all.filter(({ kind }) => kind === "file").length;
  const totals = { files: count, bytes: sizeOf(all), bytesDone: sizeOf(all) - sizeOf(remaining) };
  options.started?.(totals);

  let answer = Promise.withResolvers<Have>();
  const replies = readReplies();
  await Promise.all([replies, sendAll()]);

  async function readReplies(): Promise<undefined> {
    for await (const reply of messagesOf(stream)) {
      if (reply.type === "finished") return;
      if (reply.type === "have") answer.resolve(reply);
      else options.stored?.(reply.last, reply.skipped);
    }
    throw new VibexError("connection_lost", "The other side left before the copy was finished.");
  }

  async function sendAll(): Promise<void> {
    await stream.send({ type: "start", ...totals });
    const interrupted = after && remaining.find(({ kind }) => kind !== "folder");
    for (const group of groupsOf(remaining)) {
      if (stream.signal.aborted) return;
      if (Array.isArray(group)) await sendBatch(group);
      else await sendLarge(group, group.size >= ASK_FROM_BYTES || group === interrupted || group.path.length === 0);
    }
    await stream.send({ type: "finish" });
  }

  async function sendBatch(group: CopyEntry[]): Promise<void> {
    const loaded = await mapConcurrently(group, async (entry): Promise<[CopyEntry, Uint8Array]> => {
      if (entry.kind !== "file") return [entry, NO_BYTES];
      try {
        const content = await readFile(joinPath(root, entry.path));
        return [{ ...entry, size: content.length }, content];
      } catch (error) {
        return [{ kind: "skipped", path: entry.path, reason: failureReason(error) }, NO_BYTES];
      }
    });
    const bytes = joinBytes(loaded.map(([, content]) => content));
    const sha256 = createHash("sha256").update(bytes).digest("hex");
    void stream.send({ type: "batch", entries: loaded.map(([entry]) => entry), sha256 });
    await stream.write(bytes);
    options.moved?.(bytes.length);
  }

  async function sendLarge(entry: FileEntry, ask: boolean): Promise<void> {
    const location = joinPath(root, entry.path);
    let stats: Stats;
    let file: number;
    try {
      stats = await stat(location);
      file = await open(location, "r");
    } catch (error) {
      return sendBatch([{ kind: "skipped", path: entry.path, reason: failureReason(error) }]);
    }
    let hash = createHash("sha256");
    let position = 0;
    let failure: string | undefined;
    try {
      answer = Promise.withResolvers();
      void stream.send({ type: "large", entry: { ...entry, size: stats.size }, modifiedAt: stats.mtimeMs, ask });
      if (ask) {
        const have = await Promise.race([answer.promise, replies]);
        const start = have && (await hashPrefix(file, have.offset).catch(() => undefined));
        if (have && start?.copy().digest("hex") === have.sha256) [hash, position] = [start, have.offset];
        void stream.send({ type: "from", offset: position });
        options.moved?.(position);
      }
      // The next chunk is read and hashed while this one is on its way.
      let sending = Promise.resolve(true);
      for await (const chunk of readRange(file, position, stats.size)) {
        hash.update(chunk);
        if (!(await sending)) return;
        sending = stream.write(chunk);
        position += chunk.length;
        options.moved?.(chunk.length);
      }
      if (position < stats.size) failure = "it shrank while it was being read";
    } catch (error) {
      failure = failureReason(error);
    } finally {
      await close(file);
    }
    await stream.send({ type: "end", sha256: hash.digest("hex"), failure });
  }
}

/** Yields each large file by itself, and the entries between them in batches. */
function* groupsOf(entries: readonly CopyEntry[]): Generator<FileEntry | CopyEntry[]> {
  let batch: CopyEntry[] = [];
  let bytes = 0;
  for (const entry of entries) {
    const size = sizeOf([entry]);
    if (batch.length === BATCH_ENTRIES || (batch.length > 0 && bytes + size > CHUNK_BYTES)) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    if (entry.kind === "file" && size > CHUNK_BYTES) yield entry;
    else {
      batch.push(entry);
      bytes += size;
    }
  }
  if (batch.length > 0) yield batch;
}

function sizeOf(entries: readonly CopyEntry[]): number {
  return entries.reduce((sum, entry) => sum + (entry.kind === "file" ? entry.size : 0), 0);
}
