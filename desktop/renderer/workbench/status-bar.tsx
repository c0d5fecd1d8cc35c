import { GitBranch, PanelLeft, PanelRight } from "lucide-react";
import { useEffect } from "react";
import { useEntity, useHost } from "../bridge/app-state.ts";
import { PANEL_KEYS, SIDEBAR_KEYS, togglePanel, toggleSidebar } from "../commands/registry.ts";
import { connect } from "../hosts/host-actions.ts";
import { HostDot, hostName, stateInWords } from "../hosts/host-look.tsx";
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
  const isAway = view?.phase === "reconnecting";
  useEffect(() => {
    document.title = title;
  }, [title]);
  return (
    <footer className="status-bar" data-tone={isAway ? "warning" : undefined}>
      <IconButton icon={PanelLeft} label="Toggle sidebar" keys={SIDEBAR_KEYS} onClick={toggleSidebar} />
      {view && (
        <button type="button" className="status-item" onClick={() => goTo({ page: "host", host: view.id })}>
          <HostDot host={view} />
          <span className="muted">{hostName(view.id)}</span>
          {stateInWords(view)}
        </button>
      )}
      <span role="status" className="truncate muted">
        {isAway && "Your work there carries on."}
      </span>
      {isAway && (
        <button type="button" className="status-item retry" onClick={() => attempt(() => connect(view.id))}>
          Retry now
        </button>
      )}
      {!isAway && workspace?.branch && (
        <span className="status-item">
          <GitBranch />
          {workspace.branch}
        </span>
      )}
      <span className="grow truncate status-path">{!isAway && workspace?.path}</span>
      {workspaceRef &&
        extensions.map(({ StatusItem }, index) => StatusItem && <StatusItem key={index} workspaceRef={workspaceRef} />)}
      {workspaceRef && <IconButton icon={PanelRight} label="Toggle panel" keys={PANEL_KEYS} onClick={togglePanel} />}
    </footer>
  );
}
