import * as z from "zod";
import { type Area, Empty, HostText, NoMessages } from "./declare.ts";
import { MAX_UPLOAD_BYTES } from "./file-limits.ts";

const Count = z.int().nonnegative();
const PortNumber = z.int().min(1).max(65_535);

export const ListeningPort = z.object({
  port: PortNumber,
  /** What it is bound to, such as `127.0.0.1`, `0.0.0.0` or `::1`. */
  addresses: z.array(z.string()),
  /** False when it listens only on an address that is not the host's loopback. */
  forwardable: z.boolean(),
  pid: z.int().nullable(),
  process: z.string().nullable(),
});
export type ListeningPort = z.infer<typeof ListeningPort>;

/** The path of an entry within a copy, as a list of names. Empty for the root of the copy. */
const EntryPath = z.array(z.string());
export type EntryPath = z.infer<typeof EntryPath>;

const Skipped = z.object({ path: EntryPath, reason: z.string() });
export type Skipped = z.infer<typeof Skipped>;

const FileEntry = z.object({ kind: z.literal("file"), path: EntryPath, mode: Count, size: Count });
export type FileEntry = z.infer<typeof FileEntry>;

const CopyEntry = z.discriminatedUnion("kind", [
  FileEntry,
  z.object({ kind: z.literal("folder"), path: EntryPath, mode: Count }),
  z.object({ kind: z.literal("link"), path: EntryPath, target: z.string() }),
  z.object({ kind: z.literal("skipped"), ...Skipped.shape }),
]);
export type CopyEntry = z.infer<typeof CopyEntry>;

/** Messages from the sender of a copy. */
export const CopyMessage = z.discriminatedUnion("type", [
  z.object({ type: z.literal("start"), files: Count, bytes: Count, bytesDone: Count }),
  /** One item of bytes follows: the contents of these files, concatenated. */
  z.object({ type: z.literal("batch"), entries: z.array(CopyEntry), sha256: z.string() }),
  /** With `ask`, the receiver answers `have`, and the sender `from`. The bytes follow, then `end`. */
  z.object({ type: z.literal("large"), entry: FileEntry, modifiedAt: z.number(), ask: z.boolean() }),
  z.object({ type: z.literal("from"), offset: Count }),
  z.object({ type: z.literal("end"), sha256: z.string(), failure: z.string().optional() }),
  z.object({ type: z.literal("finish") }),
]);
export type CopyMessage = z.infer<typeof CopyMessage>;

/** Messages from the receiver of a copy. */
export const CopyReply = z.discriminatedUnion("type", [
  z.object({ type: z.literal("have"), offset: Count, sha256: z.string() }),
  /** Every entry up to `last` has been stored or skipped. */
  z.object({ type: z.literal("stored"), last: EntryPath, skipped: z.array(Skipped) }),
  z.object({ type: z.literal("finished") }),
]);
export type CopyReply = z.infer<typeof CopyReply>;

/** Absolute, or from the home folder. */
const HostPath = HostText.max(4096);

export const transferArea = {
  methods: {
    "copy.locate": {
      summary:
        "Resolves the destination of a copy: `name` inside `path` if that is a folder, and otherwise `path` itself.",
      input: z.object({ path: HostPath, name: HostText }),
      output: z.object({ path: z.string() }),
      permission: "full-control",
      mutates: false,
    },
    "port.list": {
      summary: "Lists the TCP ports that the user's processes listen on.",
      input: Empty,
      output: z.array(ListeningPort),
      permission: "read-only",
      mutates: false,
    },
  },
  attachments: {
    "copy.download": {
      summary: "Sends a file or folder from anywhere on the host, resuming after the entry `after` if that is given.",
      input: z.object({ path: HostPath, recursive: z.boolean(), after: EntryPath.optional() }),
      up: CopyReply,
      down: CopyMessage,
      permission: "full-control",
    },
    "copy.upload": {
      summary: "Stores a file or folder at exactly this path on the host.",
      input: z.object({ path: HostPath, recursive: z.boolean() }),
      up: CopyMessage,
      down: CopyReply,
      permission: "full-control",
    },
    "upload.store": {
      summary:
        "Stores `size` bytes, such as a pasted image, in a private folder for a week, and gives the file's path.",
      input: z.object({ name: z.string().max(1024), size: Count.max(MAX_UPLOAD_BYTES, "may be 1 GiB at most") }),
      up: NoMessages,
      down: z.object({ type: z.literal("stored"), path: z.string() }),
      permission: "full-control",
    },
    "port.watch": {
      summary: "Sends the list of listening ports, and again whenever it changes.",
      input: Empty,
      up: NoMessages,
      down: z.object({ type: z.literal("ports"), ports: z.array(ListeningPort) }),
      permission: "read-only",
    },
    "port.connect": {
      summary: "Carries one TCP connection to a port on the host's loopback.",
      input: z.object({ port: PortNumber }),
      up: NoMessages,
      down: NoMessages,
      permission: "full-control",
    },
  },
  collections: {},
} as const satisfies Area;
