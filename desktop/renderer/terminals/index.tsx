import { SquareTerminal } from "lucide-react";
import { memo, useEffect } from "react";
import type { Terminal } from "#protocol/contract/terminals.ts";
import { collectionOf, useAppState, useCollection, useEntity } from "../bridge/app-state.ts";
import { SidebarRow } from "../sidebar/sidebar-row.tsx";
import { countOf } from "../ui/format.ts";
import { lazy } from "../ui/lazy.tsx";
import { Badge } from "../ui/states.tsx";
import type { Extension, Tab, TabLabel, WorkspaceRef } from "../workbench/extension.ts";
import { openTab, removeTab } from "../workbench/tabs.ts";
import { beforeClosingTab, newTerminal, programOf, terminalMenu, terminalTab } from "./terminal-actions.tsx";

const loadView = () => import("./terminal-view.tsx");

export const terminals: Extension = {
  tabKinds: {
    terminal: {
      View: lazy(loadView),
      useLabel,
      beforeClose: beforeClosingTab,
      menu({ host }, { key }) {
        const terminal = collectionOf(host, "terminals").find(({ id }) => id === key);
        return terminal ? terminalMenu(host, terminal) : [];
      },
    },
  },
  commands: [
    {
      id: "terminal.new",
      title: "New terminal",
      icon: SquareTerminal,
      keys: ["Alt+Shift+KeyT", "Control+Shift+Backquote"],
      opensTab: true,
      run: (workspaceRef) => newTerminal(workspaceRef),
    },
  ],
  WorkspaceBadge,
  WorkspaceRows,
  HostWatcher() {
    // A terminal is nearly always shown, so preload its code while the layout is being fetched from the host.
    useEffect(() => void loadView(), []);
    return null;
  },
};

function useLabel(workspaceRef: WorkspaceRef, tab: Tab): TabLabel {
  const terminal = useEntity(workspaceRef.host, "terminals", tab.key);
  useEffect(() => {
    if (terminal) return;
    // Remove the tab of a terminal that no longer exists. This is deferred because tabs mount before the layout accepts
    // changes.
    const timer = setTimeout(() => removeTab(workspaceRef, tab));
    return () => clearTimeout(timer);
  }, [terminal, workspaceRef, tab]);
  const program = terminal && programOf(terminal);
  return {
    title: [terminal?.name ?? "Terminal", program !== terminal?.name && program].filter(Boolean).join(" · "),
    icon: SquareTerminal,
    tooltip: terminal?.cwd,
    mark: terminal?.state === "stale" ? { tone: "warning", label: "Stale" } : undefined,
  };
}

function WorkspaceBadge({ workspaceRef }: { workspaceRef: WorkspaceRef }) {
  const busy = useAppState(
    (state) =>
      collectionOf(workspaceRef.host, "terminals", state).filter(
        (terminal) => terminal.workspaceId === workspaceRef.workspaceId && programOf(terminal),
      ).length,
  );
  if (busy === 0) return null;
  return (
    <Badge title={`${countOf(busy, "terminal")} running a program`}>
      <SquareTerminal />
      {busy}
    </Badge>
  );
}

function WorkspaceRows({ workspaceRef }: { workspaceRef: WorkspaceRef }) {
  return useCollection(workspaceRef.host, "terminals")
    .filter(({ workspaceId }) => workspaceId === workspaceRef.workspaceId)
    .map((terminal) => <TerminalRow key={terminal.id} host={workspaceRef.host} terminal={terminal} />);
}

const TerminalRow = memo(function TerminalRow({ host, terminal }: { host: string; terminal: Terminal }) {
  return (
    <SidebarRow
      icon={<SquareTerminal />}
      label={terminal.name}
      tooltip={terminal.cwd}
      onOpen={() => openTab({ host, workspaceId: terminal.workspaceId }, terminalTab(terminal))}
      menu={() => terminalMenu(host, terminal)}
    >
      {terminal.state === "stale" && <Badge tone="warning">stale</Badge>}
      {terminal.state === "exited" && <Badge tone={terminal.exitCode ? "danger" : "neutral"}>exited</Badge>}
    </SidebarRow>
  );
});
