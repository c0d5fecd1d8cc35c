import { use, useRef, useState } from "react";
import { type SignInView, signIn } from "#client/agents/sign-in.ts";
import { collectionOf, useAppState } from "../../../bridge/app-state.ts";
import { remoteOf } from "../../../bridge/runtime.ts";
import { attempt } from "../../../ui/toast.tsx";
import { openTab, removeTab } from "../../../workbench/tabs.ts";
import { AgentContext } from "../agent-context.ts";

export interface SignInControl {
  /** The sign-in links that have appeared in the sign-in terminal, while it runs. */
  readonly terminalLinks: readonly string[];
  /** Cancels any earlier attempt. Resolves when the sign-in has ended, or has moved to a terminal. */
  readonly start: (method: string) => Promise<void>;
}

/** Signs in the agent of the surrounding tab. */
export function useSignIn(): SignInControl {
  const { agent, ...workspaceRef } = use(AgentContext);
  const { host } = workspaceRef;
  const lastAttempt = useRef<AbortController>(undefined);
  const [terminalLinks, setTerminalLinks] = useState<readonly string[]>([]);

  const start = (method: string) => {
    lastAttempt.current?.abort();
    lastAttempt.current = new AbortController();
    const { signal } = lastAttempt.current;
    const started = Promise.withResolvers<void>();
    let terminalId: string | undefined;
    const view: SignInView = {
      keepsFailedTerminal: true,
      chooseMethod: () => method,
      showLink(link, source) {
        // The other links are in the session's details, which every window shows.
        if (source === "terminal") setTerminalLinks((links) => [...links, link]);
      },
      async showTerminal({ id }) {
        terminalId = id;
        openTab(workspaceRef, { kind: "terminal", key: id }, { split: "bottom" });
        started.resolve();
        await terminalEnded(host, id, signal).finally(() => setTerminalLinks([]));
      },
    };
    attempt(async () => {
      const { state } = await signIn(remoteOf(host), agent, view, signal).finally(started.resolve);
      if (terminalId && state !== "signed-out") removeTab(workspaceRef, { kind: "terminal", key: terminalId });
    });
    return started.promise;
  };
  return { terminalLinks, start };
}

/** Resolves when the terminal has stopped running or has been closed. Rejects if the signal is aborted first. */
function terminalEnded(host: string, terminalId: string, signal: AbortSignal): Promise<void> {
  const { promise, resolve, reject } = Promise.withResolvers<void>();
  // The reply that names a new terminal can arrive before its record does.
  let wasListed = false;
  const check = () => {
    const terminal = collectionOf(host, "terminals").find(({ id }) => id === terminalId);
    wasListed ||= terminal !== undefined;
    if (wasListed && terminal?.state !== "running") resolve();
  };
  const unsubscribe = useAppState.subscribe(check);
  signal.addEventListener("abort", () => reject(signal.reason as Error));
  check();
  return promise.finally(unsubscribe);
}
