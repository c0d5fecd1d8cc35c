import { ArrowDown, ArrowUp, FileDiff, GitBranch, GitCommitHorizontal, History, RefreshCw } from "lucide-react";
import { collectionOf } from "../../bridge/app-state.ts";
import { lazy } from "../../ui/lazy.tsx";
import type { Extension, WorkspaceCommand, WorkspaceRef } from "../../workbench/extension.ts";
import { openTab } from "../../workbench/tabs.ts";
import { focusPanel } from "../common/panel-focus.ts";
import { nameOf } from "../common/paths.ts";

const actions = () => import("./git-actions.ts");

const commands: WorkspaceCommand[] = [
  {
    id: "git.commit",
    title: "Git: Commit…",
    icon: GitCommitHorizontal,
    keys: ["$mod+Shift+G"],
    run: () => focusPanel("git"),
  },
  {
    id: "git.review",
    title: "Review changes",
    icon: FileDiff,
    keys: ["Alt+Shift+KeyD"],
    opensTab: true,
    run: (workspaceRef) => openTab(workspaceRef, { kind: "changes", key: "" }),
  },
  {
    id: "git.switch",
    title: "Git: Switch or create a branch…",
    icon: GitBranch,
    run: async (workspaceRef) => (await import("./branches.tsx")).switchBranch(workspaceRef),
  },
  {
    id: "git.history",
    title: "Git: History",
    icon: History,
    run: (workspaceRef) => openTab(workspaceRef, { kind: "history", key: "" }),
  },
  {
    id: "git.fetch",
    title: "Git: Fetch",
    icon: RefreshCw,
    run: async (workspaceRef) => (await actions()).transfer(workspaceRef, "fetch"),
  },
  {
    id: "git.pull",
    title: "Git: Pull",
    icon: ArrowDown,
    run: async (workspaceRef) => (await actions()).transfer(workspaceRef, "pull"),
  },
  {
    id: "git.push",
    title: "Git: Push",
    icon: ArrowUp,
    run: async (workspaceRef) => (await actions()).transfer(workspaceRef, "push"),
  },
];

export const git: Extension = {
  panels: [{ id: "git", title: "Git", icon: GitBranch, View: lazy(() => import("./git-panel.tsx")) }],
  tabKinds: {
    changes: {
      View: lazy(() => import("./changes-tab.tsx")),
      useLabel: (_workspaceRef, { params }) => ({
        title: params?.path ? `Changes: ${nameOf(String(params.path))}` : "Changes",
        icon: FileDiff,
      }),
    },
    history: { View: lazy(() => import("./history-tab.tsx")), useLabel: () => ({ title: "History", icon: History }) },
    commit: {
      View: lazy(() => import("./commit-tab.tsx")),
      useLabel: (_workspaceRef, { params }) => ({
        title: `Commit ${String(params?.id).slice(0, 7)}`,
        icon: GitCommitHorizontal,
      }),
    },
  },
  commands: commands.map((command) => ({ ...command, when: isInProject })),
};

function isInProject({ host, workspaceId }: WorkspaceRef): boolean {
  return collectionOf(host, "workspaces").some(({ id, projectId }) => id === workspaceId && projectId !== null);
}
