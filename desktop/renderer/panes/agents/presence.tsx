import { Bot, ShieldQuestion } from "lucide-react";
import { useEffect, useRef } from "react";
import type { AgentSession } from "#protocol/contract/agents.ts";
import { useCollection, useOnline } from "../../bridge/app-state.ts";
import { SidebarRow } from "../../sidebar/sidebar-row.tsx";
import { countOf } from "../../ui/format.ts";
import { notify } from "../../ui/notify.ts";
import { Badge, Dot } from "../../ui/states.tsx";
import type { WorkspaceRef } from "../../workbench/extension.ts";
import { hasProcess, isInTurn, openSession, sessionMenu, stateMark, titleOf } from "./sessions.ts";

/** How many ended sessions the sidebar lists. Older ones can be opened from the command palette. */
const ENDED_ROWS = 3;

export function AgentBadge({ workspaceRef }: { workspaceRef: WorkspaceRef }) {
  const sessions = useSessions(workspaceRef);
  const waiting = countRequests(sessions);
  const working = sessions.filter(({ state }) => state === "working").length;
  return (
    <>
      {waiting > 0 && (
        <Badge tone="warning" title={`${countOf(waiting, "request")} waiting for you`}>
          <ShieldQuestion />
          {waiting}
        </Badge>
      )}
      {working > 0 && (
        <Badge tone="accent" title={`${countOf(working, "agent")} working`}>
          <Bot />
          {working}
        </Badge>
      )}
    </>
  );
}

export function AgentRows({ workspaceRef }: { workspaceRef: WorkspaceRef }) {
  const online = useOnline(workspaceRef.host);
  const sessions = useSessions(workspaceRef);
  const older = sessions
    .filter((session) => !hasProcess(session))
    .toSorted((one, other) => other.createdAt - one.createdAt)
    .slice(ENDED_ROWS);
  return sessions.map((session) => {
    if (older.includes(session)) return null;
    const mark = stateMark(session);
    return (
      <SidebarRow
        key={session.id}
        icon={<Bot />}
        label={titleOf(session)}
        tooltip={session.name}
        onOpen={() => openSession(workspaceRef.host, session)}
        menu={() => sessionMenu(workspaceRef.host, session)}
      >
        {mark && <Dot {...mark} pulse={online && session.state === "working"} />}
      </SidebarRow>
    );
  });
}

/**
 * The status bar's count of waiting requests. It covers all of the host's workspaces, since the sidebar may be closed.
 */
export function WaitingItem({ workspaceRef: { host } }: { workspaceRef: WorkspaceRef }) {
  const sessions = useCollection(host, "agents");
  const first = sessions.find(({ requests }) => requests.length > 0);
  return (
    first && (
      <button type="button" className="status-item" onClick={() => openSession(host, first)}>
        <Dot tone="warning" label="Agents" />
        {countRequests(sessions)} waiting
      </button>
    )
  );
}

/** Sends a system notification when an agent asks something or ends its turn while the window is in the background. */
export function AgentWatcher({ host }: { host: string }) {
  const sessions = useCollection(host, "agents");
  const seen = useRef(sessions);
  useEffect(() => {
    for (const session of sessions) {
      const before = seen.current.find(({ id }) => id === session.id);
      if (!before) continue;
      const request = session.requests.find(({ id }) => before.requests.every((old) => old.id !== id));
      const open = () => openSession(host, session);
      if (request) notify(`${session.name} waits for you`, request.title, open);
      else if (isInTurn(before) && !isInTurn(session) && session.state !== "closed")
        notify(`${session.name} has stopped`, session.problem?.message ?? titleOf(session), open);
    }
    seen.current = sessions;
  }, [host, sessions]);
  return null;
}

function useSessions({ host, workspaceId }: WorkspaceRef): AgentSession[] {
  return useCollection(host, "agents").filter((session) => session.workspaceId === workspaceId);
}

function countRequests(sessions: readonly AgentSession[]): number {
  return sessions.reduce((sum, { requests }) => sum + requests.length, 0);
}
