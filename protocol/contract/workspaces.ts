import * as z from "zod";
import { type Area, Empty, HostText, Id, Name, Reference, Time } from "./declare.ts";
import { Branch, NETWORK_DEADLINE_MS, RefName } from "./git.ts";

export const MAX_NOTEBOOK_LENGTH = 1_000_000;
export const MAX_LAYOUT_LENGTH = 256_000;
export const MAX_BROWSED_FOLDERS = 2000;

export const Project = z.object({ id: Id, name: Name, rootPath: z.string(), createdAt: Time });
export type Project = z.infer<typeof Project>;

export const Workspace = z.object({
  /** `home` for the built-in workspace. */
  id: Id,
  /** Unique within its project. */
  name: Name,
  projectId: Id.nullable(),
  /** Only an active workspace can start new work. Running work continues in any state. */
  state: z.enum(["active", "closed", "archived"]),
  codeTarget: z.enum(["home", "project-root", "worktree"]),
  path: z.string(),
  /** As last seen. Null for a detached HEAD. */
  branch: z.string().nullable(),
  /** Its folder was moved or removed. */
  missing: z.boolean(),
  createdAt: Time,
});
export type Workspace = z.infer<typeof Workspace>;

export const Notebook = z.object({ text: z.string(), revision: z.int() });
export type Notebook = z.infer<typeof Notebook>;

/** Absolute, relative to the home folder, or starting with `~`. */
const HostPath = HostText.min(1).max(4096);
const reads = { permission: "read-only", mutates: false } as const;
const changes = { permission: "full-control", mutates: true, repeatable: true } as const;

export const workspacesArea = {
  methods: {
    "folder.browse": {
      summary: "Lists the folders in any folder of the host, marking Git repositories.",
      input: z.object({ path: HostPath.default("~"), hidden: z.boolean().default(false) }),
      output: z.object({
        path: z.string(),
        parent: z.string().nullable(),
        isRepository: z.boolean(),
        folders: z.array(z.object({ name: z.string(), path: z.string(), isRepository: z.boolean() })),
        truncated: z.boolean(),
      }),
      permission: "full-control",
      mutates: false,
    },
    "project.list": { summary: "Lists projects.", input: Empty, output: z.array(Project), ...reads },
    "project.add": {
      summary: "Imports the Git repository that holds a folder, or returns its project if it is already imported.",
      input: z.object({
        path: HostPath,
        name: Name.optional(),
        /** Makes the folder a repository if it is not the root of one. */
        init: z.boolean().default(false),
      }),
      output: Project,
      ...changes,
    },
    "project.clone": {
      summary: "Clones a repository, by default into the home folder, and imports it. Reports progress.",
      input: z.object({ url: HostText.min(1).max(4096), path: HostPath.optional(), name: Name.optional() }),
      output: Project,
      ...changes,
      deadlineMs: NETWORK_DEADLINE_MS,
    },
    "project.rename": {
      summary: "Renames a project.",
      input: z.object({ project: Reference, name: Name }),
      output: Project,
      ...changes,
    },
    "project.remove": {
      summary: "Forgets a project and its workspaces, and deletes no file. Running work needs `force`, which ends it.",
      input: z.object({ project: Reference, force: z.boolean().default(false) }),
      output: Empty,
      ...changes,
    },
    "project.targets": {
      summary: "Lists what a new workspace could be made on: the project's branches and its linked worktrees.",
      input: z.object({ project: Reference }),
      output: z.object({
        branches: z.array(Branch),
        worktrees: z.array(z.object({ path: z.string(), branch: z.string().nullable(), workspaceId: Id.nullable() })),
      }),
      ...reads,
    },
    "workspace.list": {
      summary: "Lists workspaces, after checking their folders again.",
      input: z.object({ project: Reference.optional() }),
      output: z.array(Workspace),
      ...reads,
    },
    "workspace.create": {
      summary:
        "Makes a workspace on a branch's worktree, on an existing worktree or, if neither is given, on the project root.",
      input: z.object({
        project: Reference,
        name: Name,
        /** The branch is created if it does not exist, and so is its worktree. */
        branch: RefName.optional(),
        /** Where a new branch starts. By default a remote's branch of the same name, or else the root's HEAD. */
        from: RefName.optional(),
        worktree: HostPath.optional(),
      }),
      /** `warning` is what a failed post-checkout hook printed. */
      output: Workspace.extend({ warning: z.string().optional() }),
      ...changes,
    },
    "workspace.update": {
      summary: "Renames, closes, reopens or archives a workspace. None of these ends its work or touches its files.",
      input: z.object({ workspace: Reference, name: Name.optional(), state: Workspace.shape.state.optional() }),
      output: Workspace,
      ...changes,
    },
    "workspace.relocate": {
      summary: "Points a missing workspace at the folder that its worktree, or its project, was moved to.",
      input: z.object({ workspace: Reference, path: HostPath }),
      output: Workspace,
      ...changes,
    },
    "workspace.losses": {
      summary: "Says what deleting a workspace would lose, with or without its worktree.",
      input: z.object({ workspace: Reference, withWorktree: z.boolean().default(false) }),
      output: z.object({
        /** Descriptions of running work and unsaved Git work. If there are any, deleting needs `force`. */
        blockers: z.array(z.string()),
        /** Paths that Git ignores, which would be deleted with the worktree. */
        ignored: z.array(z.string()),
        hasNotes: z.boolean(),
      }),
      ...reads,
    },
    "workspace.delete": {
      summary: "Deletes a workspace's record, and its worktree only if asked. The branch always stays.",
      input: z.object({
        workspace: Reference,
        withWorktree: z.boolean().default(false),
        force: z.boolean().default(false),
      }),
      output: Empty,
      ...changes,
    },
    "notebook.read": {
      summary: "Gives a workspace's Markdown notebook.",
      input: z.object({ workspace: Reference }),
      output: Notebook,
      ...reads,
    },
    "notebook.write": {
      summary: "Replaces a notebook, if it is still at the revision that was read.",
      input: z.object({ workspace: Reference, text: z.string().max(MAX_NOTEBOOK_LENGTH), revision: z.int() }),
      output: z.object({ revision: z.int() }),
      ...changes,
      unaudited: true,
    },
    "layout.read": {
      summary: "Gives the layout that a client stored for a workspace, or null.",
      input: z.object({ workspace: Reference }),
      output: z.object({ layout: z.string().nullable() }),
      ...reads,
    },
    "layout.write": {
      summary: "Stores a workspace's layout, as text that only clients understand. The last write wins.",
      input: z.object({ workspace: Reference, layout: z.string().max(MAX_LAYOUT_LENGTH) }),
      output: Empty,
      ...changes,
      unaudited: true,
    },
  },
  attachments: {},
  collections: {
    projects: Project,
    workspaces: Workspace,
    /** By workspace id: tells other clients that a notebook has changed. */
    notebooks: z.object({ id: Id, revision: z.int() }),
  },
} as const satisfies Area;
