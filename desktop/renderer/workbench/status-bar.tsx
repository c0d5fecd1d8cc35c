import { GitBranch, PanelLeft, PanelRight } from "lucide-react";
import { useEffect } from "react";
import { useEntity, useHost } from "../bridge/app-state.ts";
import { PANEL_KEYS, SIDEBAR_KEYS, togglePanel, toggleSidebar } from "../commands/registry.ts";
import { connect } from "../hosts/host-actions.ts";
import { connectionSummary, HostDot, hostName } from "../hosts/host-display.tsx";
import { IconButton } from "../ui/button.tsx";
import { attempt } from "../ui/toast.tsx";
import { extensions, type WorkspaceRef } from "./extension.ts";
import { goTo } from "./navigation.ts";

export function StatusBar({
  host,
  workspaceRef,
}: {
  host: string | undefined;
  workspaceRef: WorkspaceRef | undefined;
}) {
  const view = useHost(host ?? "");
  const workspace = useEntity(host ?? "", "workspaces", workspaceRef?.workspaceId);
  const title = [workspace?.name, host && hostName(host), "Vibex Remote"].filter(Boolean).join(" · ");
  const isReconnecting = view?.phase === "reconnecting";
  useEffect(() => {
    document.title = title;
  }, [title]);
  return (
    <footer className="status-bar" data-tone={isReconnecting ? "warning" : undefined}>
      <IconButton icon={PanelLeft} label="Toggle sidebar" keys={SIDEBAR_KEYS} onClick={toggleSidebar} />
      {view && (
        <button type="button" className="status-item" onClick={() => goTo({ page: "host", host: view.id })}>
          <HostDot host={view} />
          <span className="muted">{hostName(view.id)}</span>
          {connectionSummary(view)}
        </button>
      )}
      <span role="status" className="truncate muted">
        {isReconnecting && "Your work there carries on."}
      </span>
      {isReconnecting && (
        <button type="button" className="status-item retry" onClick={() => attempt(() => connect(view.id))}>
          Retry now
        </button>
      )}
      {!isReconnecting && workspace?.branch && (
        <span className="status-item">
          <GitBranch />
          {workspace.branch}
        </span>
      )}
      <span className="grow truncate status-path">{!isReconnecting && workspace?.path}</span>
      {workspaceRef &&
        extensions.map(({ StatusItem }, index) => StatusItem && <StatusItem key={index} workspaceRef={workspaceRef} />)}
      {workspaceRef && <IconButton icon={PanelRight} label="Toggle panel" keys={PANEL_KEYS} onClick={togglePanel} />}
    </footer>
  );
}
