import { Archive, CloudOff, FolderX } from "lucide-react";
import { useEntity, useHost } from "../bridge/app-state.ts";
import { connect, isRevoked } from "../hosts/host-actions.ts";
import { hostName } from "../hosts/host-display.tsx";
import { relocateWorkspace, setWorkspaceState } from "../projects/project-actions.tsx";
import { Button } from "../ui/button.tsx";
import { Banner } from "../ui/states.tsx";
import { attempt } from "../ui/toast.tsx";
import type { WorkspaceRef } from "./extension.ts";
import { goTo } from "./navigation.ts";

/** Explains why the shown workspace cannot be used, if it cannot. */
export function WorkspaceBanner({ workspaceRef }: { workspaceRef: WorkspaceRef }) {
  const host = useHost(workspaceRef.host);
  const workspace = useEntity(workspaceRef.host, "workspaces", workspaceRef.workspaceId);
  // Reconnecting is shown only in the status bar. A banner would resize every terminal when it appears and again when
  // it goes.
  if (!host || !workspace || host.phase === "reconnecting") return null;
  if (host.phase !== "ready") {
    const name = hostName(host.id);
    const messages = {
      connecting: `Connecting to ${name}…`,
      disconnected: `Disconnected from ${name}. Your work there carries on.`,
      failed: host.error?.message,
    };
    const actions = (
      <>
        <Button variant="ghost" onClick={() => goTo({ page: "host", host: host.id })}>
          Details
        </Button>
        {host.phase !== "connecting" && !isRevoked(host) && (
          <Button onClick={() => attempt(() => connect(host.id))}>Connect</Button>
        )}
      </>
    );
    return (
      <Banner tone={host.phase === "failed" ? "danger" : "warning"} icon={CloudOff} actions={actions}>
        {messages[host.phase]}
      </Banner>
    );
  }
  if (workspace.missing) {
    const locate = <Button onClick={() => attempt(() => relocateWorkspace(host.id, workspace))}>Locate…</Button>;
    return (
      <Banner tone="danger" icon={FolderX} actions={locate}>
        {workspace.path} was moved or removed.
      </Banner>
    );
  }
  if (workspace.state === "active") return null;
  const reopen = <Button onClick={() => attempt(() => setWorkspaceState(host.id, workspace, "active"))}>Reopen</Button>;
  return (
    <Banner icon={Archive} actions={reopen}>
      This workspace is {workspace.state}, so it starts no new work.
    </Banner>
  );
}
