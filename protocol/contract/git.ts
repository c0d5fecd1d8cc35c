import * as z from "zod";
import { type Area, Empty, HostText, NoMessages, Reference, Time } from "./declare.ts";

export const MAX_STATUS_FILES = 5000;
export const MAX_FILE_DIFF_BYTES = 1024 * 1024;
export const MAX_DIFF_BYTES = 4 * 1024 * 1024;
/**
 * The deadline for network operations. It is long because a large clone may take hours, and the user can cancel at any
 * time.
 */
export const NETWORK_DEADLINE_MS = 12 * 60 * 60_000;

/** A branch, a remote, a tag or a commit. */
export const RefName = HostText.min(1)
  .max(255)
  .refine((name) => !name.startsWith("-"), "must not start with a dash");
/** From the workspace's folder, taken literally. `.` is everything. */
const Path = HostText.min(1).max(4096);

export const Change = z.enum(["added", "modified", "deleted", "renamed", "copied", "type-changed", "untracked"]);
export type Change = z.infer<typeof Change>;

export const FileStatus = z.object({
  /** Ends in a slash for an untracked repository inside this one. */
  path: z.string(),
  /** The old path of a staged rename or copy. */
  from: z.string().optional(),
  staged: Change.nullable(),
  unstaged: Change.nullable(),
  /** In Git's words, such as `both modified`. Such a file is neither staged nor unstaged. */
  conflict: z.string().optional(),
  submodule: z.literal(true).optional(),
});
export type FileStatus = z.infer<typeof FileStatus>;

export const GitStatus = z.object({
  /** Null for a detached HEAD. */
  branch: z.string().nullable(),
  /** Null before the first commit. */
  head: z.string().nullable(),
  upstream: z.string().nullable(),
  ahead: z.int(),
  behind: z.int(),
  /** The operation in progress, which `git.continue` or `git.abort` ends. */
  operation: z.enum(["merge", "rebase", "am", "cherry-pick", "revert"]).nullable(),
  files: z.array(FileStatus),
  /** How many more files have changed than are listed. */
  omitted: z.int(),
});
export type GitStatus = z.infer<typeof GitStatus>;

export const Hunk = z.object({
  /**
   * Derived from the hunk's content and its position on the side of the diff that staging other hunks does not shift.
   */
  id: z.string(),
  /** The `@@` line. */
  header: z.string(),
  oldStart: z.int(),
  newStart: z.int(),
  /** Each starts with a space, `+`, `-`, or a backslash for "no newline at end of file". */
  lines: z.array(z.string()),
});
export type Hunk = z.infer<typeof Hunk>;

export const FileDiff = z.object({
  path: z.string(),
  from: z.string().optional(),
  change: Change,
  /** Set where the mode changed, as in `100644` to `100755`. */
  modes: z.object({ old: z.string(), new: z.string() }).optional(),
  /** Why there are no hunks. */
  withheld: z.enum(["binary", "too-large"]).optional(),
  hunks: z.array(Hunk),
});
export type FileDiff = z.infer<typeof FileDiff>;

export const Commit = z.object({
  id: z.string(),
  parents: z.array(z.string()),
  author: z.string(),
  email: z.string(),
  authoredAt: Time,
  refs: z.array(z.string()),
  subject: z.string(),
  body: z.string(),
});
export type Commit = z.infer<typeof Commit>;

export const Branch = z.object({
  /** As in `main` or `origin/main`. */
  name: z.string(),
  remote: z.boolean(),
  current: z.boolean(),
  head: z.string(),
  upstream: z.string().nullable(),
  committedAt: Time,
});
export type Branch = z.infer<typeof Branch>;

const InWorkspace = z.object({ workspace: Reference });
const Paths = InWorkspace.extend({ paths: z.array(Path).min(1).max(MAX_STATUS_FILES) });
const reads = { permission: "read-only", mutates: false } as const;
const changes = { permission: "full-control", mutates: true } as const;
const transfers = { ...changes, output: GitStatus, deadlineMs: NETWORK_DEADLINE_MS } as const;

/** Each mutation returns the new status, which saves a round trip. */
export const gitArea = {
  methods: {
    "git.status": {
      summary: "Gives the branch and the changed files.",
      input: InWorkspace,
      output: GitStatus,
      ...reads,
    },
    "git.diff": {
      summary: "Gives the unstaged changes, the staged ones, or a commit's. An untracked file is shown if named.",
      input: InWorkspace.extend({
        staged: z.boolean().default(false),
        commit: RefName.optional(),
        /** To see a rename as one, give both of its paths. */
        paths: z.array(Path).max(100).default([]),
      }),
      output: z.object({ files: z.array(FileDiff), truncated: z.boolean() }),
      ...reads,
    },
    "git.stage": {
      summary: "Stages files and folders, which also marks conflicts as resolved.",
      input: Paths,
      output: GitStatus,
      ...changes,
    },
    "git.unstage": { summary: "Unstages files and folders.", input: Paths, output: GitStatus, ...changes },
    "git.discard": {
      summary: "Throws away unstaged changes and untracked files at these paths. What is staged or ignored stays.",
      input: Paths,
      output: GitStatus,
      ...changes,
    },
    "git.hunk": {
      summary: "Stages, unstages or discards one hunk, unless it has changed since it was shown.",
      input: InWorkspace.extend({
        action: z.enum(["stage", "unstage", "discard"]),
        path: Path,
        hunk: z.string().max(64),
      }),
      output: GitStatus,
      ...changes,
    },
    "git.commit": {
      summary: "Commits what is staged, running the repository's hooks.",
      input: InWorkspace.extend({ message: HostText.min(1).max(100_000), amend: z.boolean().default(false) }),
      output: GitStatus,
      ...changes,
    },
    "git.log": {
      summary: "Gives a page of history, newest first.",
      input: InWorkspace.extend({
        ref: RefName.optional(),
        path: Path.optional(),
        skip: z.int().min(0).default(0),
        limit: z.int().min(1).max(1000).default(50),
      }),
      output: z.object({ commits: z.array(Commit), more: z.boolean() }),
      ...reads,
    },
    "git.branches": {
      summary: "Lists local and remote branches, ordered by their latest commit, newest first.",
      input: InWorkspace,
      output: z.array(Branch),
      ...reads,
    },
    "git.switch": {
      summary: "Switches to a branch, or to a new one. Git refuses if that would overwrite changes.",
      input: InWorkspace.extend({ branch: RefName, create: z.boolean().default(false), from: RefName.optional() }),
      output: GitStatus,
      ...changes,
    },
    "git.delete-branch": {
      summary: "Deletes a local branch. One that is not merged needs `force`.",
      input: InWorkspace.extend({ branch: RefName, force: z.boolean().default(false) }),
      output: Empty,
      ...changes,
    },
    "git.fetch": {
      summary: "Fetches from one remote, or from all. Reports progress.",
      input: InWorkspace.extend({ remote: RefName.optional() }),
      ...transfers,
      repeatable: true,
    },
    "git.pull": {
      summary:
        "Pulls the branch's upstream: merges or rebases as the user's Git config says, unless `mode` is given. Reports progress.",
      input: InWorkspace.extend({ mode: z.enum(["merge", "rebase"]).optional() }),
      ...transfers,
    },
    "git.push": {
      summary: "Pushes the branch, setting its upstream the first time. Never forces. Reports progress.",
      input: InWorkspace.extend({ remote: RefName.optional() }),
      ...transfers,
      repeatable: true,
    },
    "git.conflict": {
      summary: "Gives the three versions of a conflicted file. Null where a side has no such file.",
      input: InWorkspace.extend({ path: Path }),
      output: z.object({
        base: z.string().nullable(),
        ours: z.string().nullable(),
        theirs: z.string().nullable(),
        withheld: FileDiff.shape.withheld,
      }),
      ...reads,
    },
    "git.resolve": {
      summary: "Resolves a conflicted file by taking one side whole. To keep an edited file, stage it.",
      input: InWorkspace.extend({ path: Path, side: z.enum(["ours", "theirs"]) }),
      output: GitStatus,
      ...changes,
    },
    "git.continue": {
      summary: "Continues a merge, rebase, cherry-pick or revert whose conflicts are resolved.",
      input: InWorkspace,
      output: GitStatus,
      ...changes,
    },
    "git.abort": {
      summary: "Aborts a merge, rebase, cherry-pick or revert.",
      input: InWorkspace,
      output: GitStatus,
      ...changes,
    },
  },
  attachments: {
    "git.watch": {
      summary: "Sends the status, and again whenever it or a changed file's content changes.",
      input: InWorkspace,
      up: NoMessages,
      down: GitStatus,
      permission: "read-only",
    },
  },
  collections: {},
} as const satisfies Area;
