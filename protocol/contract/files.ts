import * as z from "zod";
import { type Area, Empty, HostText, NoMessages, Reference, Time } from "./declare.ts";
import { MAX_SEARCH_MATCHES, MAX_WATCHED_PATHS } from "./file-limits.ts";

/**
 * Relative to the workspace, with `/` between names; empty for its root. An absolute path inside it is accepted too.
 */
const Path = HostText.max(4096);
const FileSelector = { workspace: Reference.optional(), path: Path };
/** Identifies a file's exact content. */
const Revision = z.string().max(64);
const Count = z.int().nonnegative();

export const FolderListing = z.object({
  /** Names in natural order: ignoring case, and with 2 before 10. */
  folders: z.array(z.string()),
  files: z.array(z.string()),
  /** Those of the above that are symbolic links. */
  links: z.array(z.string()),
  truncated: z.boolean(),
});
export type FolderListing = z.infer<typeof FolderListing>;

export const FileFacts = z.object({
  kind: z.enum(["file", "folder", "other"]),
  size: Count,
  mode: Count,
  modifiedAt: Time,
});
export type FileFacts = z.infer<typeof FileFacts>;

export const TextFormat = z.object({
  /**
   * `crlf` if every line ends in CRLF, which the text then has as `\n`. With mixed line ends, the text keeps each `\r`.
   */
  lineEnd: z.enum(["lf", "crlf"]),
  byteOrderMark: z.boolean(),
});
export type TextFormat = z.infer<typeof TextFormat>;

export const TextFile = z.object({ text: z.string(), revision: Revision, format: TextFormat, writable: z.boolean() });
export type TextFile = z.infer<typeof TextFile>;

export const FoundFile = z.object({
  path: z.string(),
  /** Where in the path the query's characters are. */
  positions: z.array(Count),
});
export type FoundFile = z.infer<typeof FoundFile>;

export const SearchMatch = z.object({
  path: z.string(),
  /** From 1. */
  line: Count,
  /** The line or, if it is long, the part around its first match. */
  text: z.string(),
  /** Where in the line `text` begins. */
  offset: Count,
  /** The start and end of each match in `text`, as string indices. */
  ranges: z.array(z.tuple([Count, Count])),
});
export type SearchMatch = z.infer<typeof SearchMatch>;

export const SearchQuery = z.object({
  workspace: Reference.optional(),
  pattern: HostText.min(1).max(4096),
  regex: z.boolean().default(false),
  /** `smart` ignores case unless the pattern has a capital. */
  case: z.enum(["smart", "sensitive", "insensitive"]).default("smart"),
  word: z.boolean().default(false),
  /** As in .gitignore. One that begins with `!` leaves files out. */
  globs: z.array(HostText.min(1).max(1024)).max(100).default([]),
  /** Also searches what .gitignore leaves out. */
  ignored: z.boolean().default(false),
  /** The maximum number of matching lines. */
  limit: z.int().min(1).max(MAX_SEARCH_MATCHES).default(2000),
});
export type SearchQuery = z.infer<typeof SearchQuery>;

const WatchedPaths = z.array(Path).max(MAX_WATCHED_PATHS);

export const WatchEvent = z.discriminatedUnion("type", [
  /** Confirms each new set of paths: changes are reported from now on. If the server must poll, `polling` says why. */
  z.object({ type: z.literal("watching"), polling: z.string().nullable() }),
  /**
   * Watched paths, as they were given: folders whose entries changed, and files that were changed, created or removed.
   */
  z.object({ type: z.literal("changed"), paths: z.array(z.string()) }),
]);
export type WatchEvent = z.infer<typeof WatchEvent>;

const query = { permission: "read-only", mutates: false } as const;
const mutation = { permission: "full-control", mutates: true } as const;

export const filesArea = {
  methods: {
    "file.list": {
      summary: "Lists one folder of a workspace.",
      input: z.object({ ...FileSelector, path: Path.default("") }),
      output: FolderListing,
      ...query,
    },
    "file.stat": {
      summary: "Gives a file's kind, size, mode and time of change.",
      input: z.object(FileSelector),
      output: FileFacts,
      ...query,
    },
    "file.readText": {
      summary: "Reads a UTF-8 file for editing. Any other is refused with `file_not_text` or `file_too_large`.",
      input: z.object(FileSelector),
      output: TextFile,
      ...query,
    },
    "file.writeText": {
      summary:
        "Replaces a file's text atomically if it still has this revision, or creates the file if the revision is null. Otherwise fails with `file_conflict` and writes nothing.",
      input: z.object({
        ...FileSelector,
        text: z.string(),
        revision: Revision.nullable(),
        /** Without it, the file keeps the format that it has. */
        format: TextFormat.optional(),
      }),
      output: z.object({ revision: Revision }),
      ...mutation,
      repeatable: true,
    },
    "file.create": {
      summary: "Creates an empty file or a folder, and the folders above it.",
      input: z.object({ ...FileSelector, kind: z.enum(["file", "folder"]) }),
      output: Empty,
      ...mutation,
    },
    "file.rename": {
      summary: "Moves a file, folder or link within its workspace. It replaces nothing.",
      input: z.object({ ...FileSelector, to: Path }),
      output: Empty,
      ...mutation,
    },
    "file.delete": {
      summary: "Deletes a file, a link or a folder. A folder with anything in it needs `recursive`.",
      input: z.object({ ...FileSelector, recursive: z.boolean().default(false) }),
      output: Empty,
      ...mutation,
    },
    "file.find": {
      summary: "Finds files by characters of their path, best first, among names read in the last 30 seconds.",
      input: z.object({
        workspace: Reference.optional(),
        query: z.string().max(256),
        /** Reads the names again first, as an empty query does. */
        fresh: z.boolean().default(false),
        limit: z.int().min(1).max(1000).default(50),
      }),
      output: z.object({
        files: z.array(FoundFile),
        /** Set when the workspace has more files than the index holds. */
        truncated: z.boolean(),
      }),
      ...query,
    },
  },
  attachments: {
    "file.read": {
      summary: "Sends a file's size, then its bytes or a range of them.",
      input: z.object({ ...FileSelector, offset: Count.default(0), length: Count.optional() }),
      up: NoMessages,
      down: z.object({ type: z.literal("file"), size: Count }),
      permission: "read-only",
    },
    "file.search": {
      summary: "Searches the content of a workspace's files. Closing the stream ends the search.",
      input: SearchQuery,
      up: NoMessages,
      down: z.discriminatedUnion("type", [
        z.object({ type: z.literal("matches"), matches: z.array(SearchMatch) }),
        z.object({ type: z.literal("done"), truncated: z.boolean() }),
      ]),
      permission: "read-only",
    },
    "file.watch": {
      summary: "Reports changes to the given folders and files. Subfolders are not watched.",
      input: z.object({ workspace: Reference.optional(), paths: WatchedPaths }),
      /** Replaces the set. */
      up: z.object({ type: z.literal("paths"), paths: WatchedPaths }),
      down: WatchEvent,
      permission: "read-only",
    },
  },
  collections: {},
} as const satisfies Area;
