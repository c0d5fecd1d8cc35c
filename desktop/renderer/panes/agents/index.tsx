import { Bot, KeyRound, ShieldQuestion } from "lucide-react";
import { collectionOf, useEntity } from "../../bridge/app-state.ts";
import { lazy } from "../../ui/lazy.tsx";
import { showOverlay } from "../../ui/overlays.tsx";
import { Picker } from "../../ui/picker.tsx";
import type { Extension } from "../../workbench/extension.ts";
import { AgentBadge, AgentRows, AgentWatcher, WaitingItem } from "./presence.tsx";
import { openSession, sessionMenu, stateMark, titleOf } from "./sessions.ts";

export const agents: Extension = {
  tabKinds: {
    agent: {
      View: lazy(() => import("./agent-tab.tsx")),
      useLabel({ host }, { key }) {
        const session = useEntity(host, "agents", key);
        const title = session ? titleOf(session) : "Agent";
        return { title, tooltip: title, icon: Bot, mark: session && stateMark(session) };
      },
      menu: ({ host }, { key }) =>
        collectionOf(host, "agents").flatMap((session) => (session.id === key ? sessionMenu(host, session) : [])),
    },
  },
  commands: [
    {
      id: "agent.new",
      title: "New agent…",
      icon: Bot,
      keys: ["Alt+Shift+KeyA"],
      opensTab: true,
      run: async (workspaceRef) => (await import("./new-agent.tsx")).newAgent(workspaceRef),
    },
    {
      id: "agent.open",
      title: "Open an agent session…",
      icon: Bot,
      async run({ host, workspaceId }) {
        const items = collectionOf(host, "agents")
          .filter((session) => session.workspaceId === workspaceId)
          .toSorted((one, other) => other.createdAt - one.createdAt)
          .map((session) => ({
            id: session.id,
            label: titleOf(session),
            detail: `${session.name} · ${session.state}`,
            icon: Bot,
            session,
          }));
        const picked = await showOverlay<(typeof items)[number]>((close) => (
          <Picker
            label="Agent sessions"
            placeholder="Open a session of this workspace"
            empty="No sessions."
            {...{ items, close }}
          />
        ));
        if (picked) openSession(host, picked.session);
      },
    },
    {
      id: "agent.waiting",
      title: "Go to an agent that waits",
      icon: ShieldQuestion,
      keys: ["Alt+Shift+KeyJ"],
      when: ({ host }) => collectionOf(host, "agents").some(({ requests }) => requests.length > 0),
      run({ host }) {
        const session = collectionOf(host, "agents").find(({ requests }) => requests.length > 0);
        if (session) openSession(host, session);
      },
    },
  ],
  settings: [
    { id: "agents", title: "Agents", icon: Bot, View: lazy(() => import("./settings/presets-page.tsx")) },
    { id: "providers", title: "Providers", icon: KeyRound, View: lazy(() => import("./settings/providers-page.tsx")) },
  ],
  WorkspaceBadge: AgentBadge,
  WorkspaceRows: AgentRows,
  StatusItem: WaitingItem,
  HostWatcher: AgentWatcher,
};
