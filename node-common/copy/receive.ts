import { createHash } from "node:crypto";
import type { CopyEntry, CopyMessage, CopyReply, FileEntry, Skipped } from "#protocol/contract/transfer.ts";
import { failureReason, fileError } from "#protocol/errors/file-error.ts";
import { VibexError } from "#protocol/errors.ts";
import type { Stream, StreamItem } from "#protocol/wire/stream.ts";
import { Destination, isSkippable, refused, unstorable } from "./destination.ts";
import { joinPath, mapConcurrently } from "./file-system.ts";
import type { CopyObserver } from "./observer.ts";
import { PartialFile } from "./partial-file.ts";

export interface ReceiveOptions extends CopyObserver {
  readonly recursive: boolean;
  /** The system whose rules for file names apply. Only tests set it. */
  readonly platform?: NodeJS.Platform;
  /** Validates each message. Needed only if the stream does not do that itself. */
  readonly validate?: (message: unknown) => CopyMessage;
}

type Of<Type> = Extract<CopyMessage, { type: Type }>;

/**
 * Stores what `sendCopy` sends, at `root`. A file gets its final name only once it is complete and its hash matches.
 */
export async function receiveCopy(
  root: string,
  stream: Stream<CopyReply, CopyMessage>,
  options: ReceiveOptions,
): Promise<void> {
  const destination = new Destination(root, options.recursive, options.platform);
  const items = stream[Symbol.asyncIterator]();
  const skipped: Skipped[] = [];

  for (;;) {
    const { message } = await next();
    if (message?.type === "finish") break;
    if (message?.type === "start") options.started?.(message);
    else if (message?.type === "batch") await acknowledge(await receiveBatch(message));
    else if (message?.type === "large") await acknowledge(await receiveLarge(message));
    else throw refused("something out of turn");
  }
  await stream.send({ type: "finished" });

  async function next(): Promise<StreamItem<CopyMessage>> {
    const item = await items.next();
    if (item.done) throw new VibexError("connection_lost", "The other side left before the copy was finished.");
    return item.value.bytes || !options.validate ? item.value : { message: options.validate(item.value.message) };
  }

  async function acknowledge(last: CopyEntry | undefined): Promise<void> {
    if (!last) return;
    const reply = { type: "stored", last: last.path, skipped: skipped.splice(0) } as const;
    options.stored?.(reply.last, reply.skipped);
    await stream.send(reply);
  }

  /**
   * Returns false if the entry had to be skipped. A system error on the root is thrown, as nothing else could be
   * copied.
   */
  async function attempt({ path }: CopyEntry, task: () => unknown): Promise<boolean> {
    try {
      await task();
      return true;
    } catch (error) {
      const isSystemError = !(error instanceof VibexError);
      if (!isSkippable(error) || (path.length === 0 && isSystemError)) throw fileError(error, joinPath(root, path));
      skipped.push({ path, reason: failureReason(error) });
      return false;
    }
  }

  async function receiveBatch({ entries, sha256 }: Of<"batch">): Promise<CopyEntry | undefined> {
    const { bytes } = await next();
    if (!bytes) throw refused("something out of turn");
    if (createHash("sha256").update(bytes).digest("hex") !== sha256) throw new VibexError("copy_corrupt");
    const files: [FileEntry, Uint8Array][] = [];
    let offset = 0;
    // Folders and symlinks are created one at a time, so that none replaces a path that another has just checked.
    for (const entry of entries) {
      if (entry.kind === "folder") await attempt(entry, () => destination.makeFolder(entry));
      else if (entry.kind === "link") await attempt(entry, () => destination.makeLink(entry));
      else if (entry.kind === "skipped") skipped.push({ path: entry.path, reason: entry.reason });
      else {
        files.push([entry, bytes.subarray(offset, offset + entry.size)]);
        offset += entry.size;
      }
    }
    if (offset !== bytes.length) throw new VibexError("copy_corrupt");
    await mapConcurrently(files, ([entry, content]) => attempt(entry, () => destination.writeFile(entry, content)));
    options.moved?.(bytes.length);
    return entries.at(-1);
  }

  async function receiveLarge({ entry, modifiedAt, ask }: Of<"large">): Promise<CopyEntry> {
    let partial: PartialFile | undefined;
    /** After a failure the rest of the file is still read, and dropped. */
    const step = async (task: (file: PartialFile) => Promise<void>): Promise<void> => {
      const file = partial;
      if (!file) return;
      partial = undefined;
      try {
        if (await attempt(entry, () => task(file))) partial = file;
      } finally {
        if (!partial) await file.discard();
      }
    };
    await attempt(entry, () => {
      partial = new PartialFile(destination, entry, modifiedAt);
    });
    try {
      let offset = 0;
      if (ask) {
        await step((file) => file.recover());
        await stream.send({ type: "have", offset: partial?.length ?? 0, sha256: partial?.sha256 ?? "" });
        const { message } = await next();
        if (message?.type !== "from") throw refused("something out of turn");
        offset = message.offset;
        options.moved?.(offset);
      }
      if (offset === 0) await step((file) => file.restart());
      else if (offset !== partial?.length) throw refused("the wrong part of a file");
      for (;;) {
        const { bytes, message } = await next();
        if (message?.type === "end") {
          const { failure, sha256 } = message;
          await step((file) => (failure ? Promise.reject(unstorable(failure)) : file.finish(sha256)));
          return entry;
        }
        offset += bytes?.length ?? 0;
        if (!bytes || offset > entry.size) throw refused("more than the file that it announced");
        await step((file) => file.append(bytes));
        options.moved?.(bytes.length);
      }
    } finally {
      await partial?.close();
    }
  }
}
