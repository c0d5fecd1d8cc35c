import { Info } from "lucide-react";
import { useEffect } from "react";
import { useAppState, useHost } from "../bridge/app-state.ts";
import { Button } from "../ui/button.tsx";
import { Badge, Banner, WithCode } from "../ui/states.tsx";
import { attempt } from "../ui/toast.tsx";
import type { WorkspaceRef } from "../workbench/extension.ts";
import { showWorkspace } from "../workbench/navigation.ts";
import { AuditSection } from "./audit-section.tsx";
import { BackupsSection } from "./backups-section.tsx";
import { ChecksSection } from "./checks-section.tsx";
import { ConnectionCard } from "./connection-card.tsx";
import { DevicesSection } from "./devices-section.tsx";
import { connect, disconnect, HOME_WORKSPACE, isConnectedOrConnecting, removeHost } from "./host-actions.ts";
import { connectionSummary, hostIcon, hostName, PHASES } from "./host-display.tsx";
import { RemovalSection, ServerSection } from "./server-section.tsx";

/** The page for managing a host. It is also shown instead of `requestedWorkspace` until that workspace is available. */
export default function HostPage({
  host: id,
  requestedWorkspace,
}: {
  host: string;
  requestedWorkspace: WorkspaceRef | undefined;
}) {
  const host = useHost(id);
  const isWorkspaceGone = useAppState(({ collections }) => requestedWorkspace !== undefined && collections.has(id));
  useEffect(() => {
    if (isWorkspaceGone) showWorkspace({ host: id, workspaceId: HOME_WORKSPACE });
  }, [isWorkspaceGone, id]);
  if (!host || (requestedWorkspace && host.phase === "ready")) return null;
  const { phase, status, notices } = host;
  const canManage = status && phase !== "connecting" && phase !== "disconnected";
  const Icon = hostIcon(host.kind);
  const facts = [status?.hostname, status?.platform, phase === "ready" && connectionSummary(host)].filter(Boolean);
  return (
    // The error is shown at the top, so the key remounts the page on a failure to reset its scroll position.
    <div key={String(phase === "failed")} className="page">
      <div className="page-body">
        <header className="row host-header">
          <span className="host-icon">
            <Icon />
          </span>
          <div className="grow">
            <div className="row">
              <h1 className="truncate">{hostName(id)}</h1>
              <Badge tone={PHASES[phase].tone}>{PHASES[phase].label}</Badge>
            </div>
            <p className="faint">{facts.join(" · ")}</p>
          </div>
          {isConnectedOrConnecting(host) ? (
            <Button onClick={() => attempt(() => disconnect(id))}>
              {phase === "connecting" ? "Cancel" : "Disconnect"}
            </Button>
          ) : (
            <Button onClick={() => attempt(() => removeHost(id))}>Remove from the list</Button>
          )}
          {phase === "disconnected" && (
            <Button variant="primary" onClick={() => attempt(() => connect(id))}>
              Connect
            </Button>
          )}
        </header>
        {notices.map((notice) => (
          <Banner key={notice} icon={Info}>
            <WithCode text={notice} />
          </Banner>
        ))}
        <ConnectionCard host={host} />
        {phase === "disconnected" && <p className="muted">Whatever was running on this host carries on.</p>}
        {canManage && <ServerSection host={host} status={status} />}
        {phase !== "connecting" && <ChecksSection host={id} />}
        {canManage && (
          <>
            {phase !== "failed" && <DevicesSection host={id} />}
            <BackupsSection host={id} />
            {phase !== "failed" && <AuditSection host={id} />}
            <RemovalSection host={id} />
          </>
        )}
      </div>
    </div>
  );
}
