import { FolderGit2, GitBranch, House, type LucideIcon } from "lucide-react";
import type { Workspace } from "#protocol/contract/workspaces.ts";

export function workspaceIcon({ codeTarget }: Workspace): LucideIcon {
  return { home: House, "project-root": FolderGit2, worktree: GitBranch }[codeTarget];
}
