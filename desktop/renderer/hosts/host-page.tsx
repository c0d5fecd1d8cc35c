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
import { connect, disconnect, HOME_WORKSPACE, isTrying, removeHost } from "./host-actions.ts";
import { HOST_ICONS, hostName, PHASES, stateInWords } from "./host-look.tsx";
import { RemovalSection, ServerSection } from "./server-section.tsx";

/** A host's own page. It also stands in for `wanted`, a workspace there that cannot be shown yet. */
export default function HostPage({ host: id, wanted }: { host: string; wanted: WorkspaceRef | undefined }) {
  const host = useHost(id);
  const isGone = useAppState(({ collections }) => wanted !== undefined && collections.has(id));
  useEffect(() => {
    if (isGone) showWorkspace({ host: id, workspaceId: HOME_WORKSPACE });
  }, [isGone, id]);
  if (!host || (wanted && host.phase === "ready")) return null;
  const { phase, status, notices } = host;
  const isManaged = status && phase !== "connecting" && phase !== "disconnected";
  const Icon = HOST_ICONS[host.kind];
  const facts = [status?.hostname, status?.platform, phase === "ready" && stateInWords(host)].filter(Boolean);
  return (
    // A failure is told at the top, so the page starts there again.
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
          {isTrying(host) ? (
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
        {isManaged && <ServerSection host={host} status={status} />}
        {phase !== "connecting" && <ChecksSection host={id} />}
        {isManaged && (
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
