import "./agents.css";
import "./timeline/timeline.css";
import { Bot } from "lucide-react";
import { useEffect, useEffectEvent, useMemo, useRef } from "react";
import type { AgentSession } from "#protocol/contract/agents.ts";
import { useEntity, useOnline } from "../../bridge/app-state.ts";
import { call } from "../../bridge/remote.ts";
import { ActionButton } from "../../ui/action-button.tsx";
import { Button } from "../../ui/button.tsx";
import { Empty, ErrorCard, Loading, Pending } from "../../ui/states.tsx";
import { attempt } from "../../ui/toast.tsx";
import type { TabProps } from "../../workbench/extension.ts";
import { removeTab } from "../../workbench/tabs.ts";
import { LinkBase } from "../markdown/links.tsx";
import { AgentContext } from "./agent-context.ts";
import { Composer } from "./composer/composer.tsx";
import { RequestCard } from "./requests/request-card.tsx";
import { SignIn } from "./requests/sign-in.tsx";
import { hasProcess } from "./sessions.ts";
import { type TimelineHandle, TimelineView } from "./timeline/timeline-view.tsx";
import { useConversation } from "./use-conversation.ts";

export default function AgentTab(props: TabProps) {
  const { workspaceRef, tab } = props;
  const session = useEntity(workspaceRef.host, "agents", tab.key);
  const context = useMemo(() => ({ ...workspaceRef, agent: tab.key }), [workspaceRef, tab.key]);
  if (!session)
    return (
      <Empty
        icon={Bot}
        title="This session was deleted"
        actions={<Button onClick={() => removeTab(workspaceRef, tab)}>Close</Button>}
      />
    );
  return (
    <AgentContext value={context}>
      <LinkBase value={workspaceRef}>
        <Session {...props} session={session} />
      </LinkBase>
    </AgentContext>
  );
}

function Session({ session, ...props }: TabProps & { session: AgentSession }) {
  const { host } = props.workspaceRef;
  const online = useOnline(host);
  const { timeline, details, error, reload, loadEarlier } = useConversation(host, session.id, props.visible);
  const list = useRef<TimelineHandle>(null);
  const [request] = session.requests;
  const requestItem = request && timeline?.items.findLast(({ id }) => id === request.id);
  const first = timeline?.items[0]?.id ?? 0;
  const isRequestOnEarlierPage = online && request !== undefined && request.id < first;
  const fetchEarlier = useEffectEvent(() => attempt(loadEarlier));
  useEffect(() => {
    if (isRequestOnEarlierPage) fetchEarlier();
  }, [isRequestOnEarlierPage, first]);

  const body = () => {
    if (!timeline || !details || error) return <Pending {...{ online, error, reload }} />;
    if (timeline.items.length > 0)
      return (
        <TimelineView
          ref={list}
          {...{ timeline, loadEarlier, online }}
          working={online && session.state === "working"}
        />
      );
    if (session.state === "starting") return <Loading label={`Starting ${session.name}`} />;
    if (session.state !== "idle") return <div className="grow" />;
    return (
      <Empty icon={Bot} title={session.name}>
        It works on the host, and goes on when you close this window.
      </Empty>
    );
  };
  return (
    <div className="column fill">
      {body()}
      <div className="agent-dock">
        {requestItem && (
          <RequestCard key={requestItem.id} item={requestItem} others={session.requests.length - 1} online={online} />
        )}
        {session.state === "signed-out" && details && <SignIn {...{ session, details, online }} />}
        {!hasProcess(session) && <Ended {...{ host, session, online }} />}
        <Composer {...props} {...{ session, details, online }} onSent={() => list.current?.scrollToEnd()} />
      </div>
    </div>
  );
}

function Ended({ host, session, online }: { host: string; session: AgentSession; online: boolean }) {
  const { id: agent, problem, resumable } = session;
  const resume = resumable && (
    <ActionButton className="compact" disabled={!online} run={() => call(host, "agent.resume", { agent })}>
      Resume
    </ActionButton>
  );
  if (problem) {
    const next = "Resuming goes on with the same conversation, and sends no prompt again.";
    return <ErrorCard error={resumable ? { ...problem, next, remedy: undefined } : problem} actions={resume} />;
  }
  return (
    <div className="row agent-card muted">
      <span className="grow">This agent has been ended.{!resumable && " It cannot take up a conversation again."}</span>
      {resume}
    </div>
  );
}
