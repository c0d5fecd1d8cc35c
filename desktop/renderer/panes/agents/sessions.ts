import type { AgentSession } from "#protocol/contract/agents.ts";
import { call } from "../../bridge/remote.ts";
import { askText, confirm } from "../../ui/dialog.tsx";
import type { MenuEntry } from "../../ui/menu.tsx";
import type { TabLabel } from "../../workbench/extension.ts";
import { openTab, removeTab } from "../../workbench/tabs.ts";
import { draftKey, setDraft } from "../common/drafts.ts";

const MARKS: Partial<Record<AgentSession["state"], TabLabel["mark"]>> = {
  starting: { tone: "neutral", label: "Starting" },
  working: { tone: "accent", label: "Working" },
  waiting: { tone: "warning", label: "Waiting for you" },
  "signed-out": { tone: "warning", label: "Not signed in" },
  exited: { tone: "danger", label: "Exited" },
  stale: { tone: "danger", label: "Lost" },
};

export function stateMark({ state }: AgentSession): TabLabel["mark"] {
  return MARKS[state];
}

export function titleOf({ title, name }: AgentSession): string {
  return title ?? name;
}

export function hasProcess({ state }: AgentSession): boolean {
  return state !== "exited" && state !== "stale" && state !== "closed";
}

export function isInTurn({ state }: AgentSession): boolean {
  return state === "working" || state === "waiting";
}

export function openSession(host: string, { id, workspaceId }: AgentSession): void {
  openTab({ host, workspaceId }, { kind: "agent", key: id });
}

export function sessionMenu(host: string, session: AgentSession): MenuEntry[] {
  const { id: agent, workspaceId } = session;
  const rename = () =>
    askText({
      title: "Rename the session",
      description: "Its name is what the command line calls it.",
      label: "Name",
      initial: session.name,
      action: "Rename",
      submit: (name) => call(host, "agent.configure", { agent, name }),
    });
  const end = async () => {
    const description = "It is in the middle of a turn. Its timeline stays.";
    if (!isInTurn(session) || (await confirm({ title: "End the agent?", description, action: "End", danger: true })))
      await call(host, "agent.close", { agent });
  };
  const remove = async () => {
    const description = "The agent is ended, and its timeline is gone for good. Files that it changed stay.";
    if (!(await confirm({ title: `Delete ${session.name}?`, description, action: "Delete", danger: true }))) return;
    await call(host, "agent.delete", { agent });
    removeTab({ host, workspaceId }, { kind: "agent", key: agent });
    for (const kind of ["prompt", "images"]) setDraft(draftKey({ host, workspaceId }, kind, agent), null);
  };
  return [
    { label: "Rename session…", run: rename },
    hasProcess(session)
      ? { label: "End agent", run: end }
      : session.resumable && { label: "Resume agent", run: () => call(host, "agent.resume", { agent }) },
    { label: "Delete session…", danger: true, run: remove },
  ];
}
