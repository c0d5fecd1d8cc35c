import { CircleStop, TriangleAlert } from "lucide-react";
import { useEffect, useRef } from "react";
import type { Terminal } from "#protocol/contract/terminals.ts";
import { call } from "../bridge/remote.ts";
import { ActionButton } from "../ui/action-button.tsx";
import { Banner } from "../ui/states.tsx";
import { attempt } from "../ui/toast.tsx";
import type { Tab, WorkspaceRef } from "../workbench/extension.ts";
import { closeTab, focusTab } from "../workbench/tabs.ts";

/** Says why a terminal has stopped. When a shell exits successfully while its tab is open, the tab closes instead. */
export function EndBanner({
  workspaceRef,
  tab,
  terminal,
}: {
  workspaceRef: WorkspaceRef;
  tab: Tab;
  terminal: Terminal;
}) {
  const { state, exitCode, command } = terminal;
  const wasRunning = useRef(false);
  useEffect(() => {
    if (wasRunning.current && state === "exited" && exitCode === 0 && !command)
      attempt(() => closeTab(workspaceRef, tab));
    wasRunning.current = state === "running";
  }, [state, exitCode, command, workspaceRef, tab]);
  if (state === "running") return null;
  const restart = async () => {
    await call(workspaceRef.host, "terminal.restart", { terminal: terminal.id });
    focusTab(workspaceRef, tab);
  };
  const actions = (
    <>
      <ActionButton variant="ghost" run={() => closeTab(workspaceRef, tab)}>
        Close
      </ActionButton>
      <ActionButton variant="primary" run={restart}>
        Restart
      </ActionButton>
    </>
  );
  return state === "stale" ? (
    <Banner tone="warning" icon={TriangleAlert} actions={actions}>
      Its process is gone, most likely because the host restarted.
    </Banner>
  ) : (
    <Banner tone={exitCode ? "danger" : "neutral"} icon={CircleStop} actions={actions}>
      Exited with code {exitCode}.
    </Banner>
  );
}
