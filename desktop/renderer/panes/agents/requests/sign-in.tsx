import { KeyRound } from "lucide-react";
import { use, useEffect, useEffectEvent, useRef, useState } from "react";
import { callbackPort, findLinks } from "#protocol/agents/sign-in-link.ts";
import type { AgentDetails, AgentSession } from "#protocol/contract/agents.ts";
import { useEntity } from "../../../bridge/app-state.ts";
import { useQuery } from "../../../bridge/hooks.ts";
import { call } from "../../../bridge/remote.ts";
import { showSettings } from "../../../settings/show-settings.tsx";
import { ActionButton } from "../../../ui/action-button.tsx";
import { Button } from "../../../ui/button.tsx";
import { attempt } from "../../../ui/toast.tsx";
import { openTab, removeTab } from "../../../workbench/tabs.ts";
import { AgentContext } from "../agent-context.ts";
import { SignInLink } from "./sign-in-link.tsx";

const SCREEN_POLL_MS = 700;
const MAX_LINKS = 5;

export function SignIn({
  session,
  details,
  online,
}: {
  session: AgentSession;
  details: AgentDetails;
  online: boolean;
}) {
  const { agent, ...workspaceRef } = use(AgentContext);
  const { host } = workspaceRef;
  const attempted = useRef<AbortController>(undefined);
  const [terminal, setTerminal] = useState<string>();
  const resume = () => call(host, "agent.resume", { agent });
  const screenLinks = useTerminalLinks(host, terminal, async (ended) => {
    setTerminal(undefined);
    // A sign-in that failed stays on its screen, to be read.
    if ((await resume()).state === "signed-out") return;
    removeTab(workspaceRef, { kind: "terminal", key: ended });
    await call(host, "terminal.close", { terminal: ended });
  });
  const signIn = async (method: string) => {
    attempted.current?.abort();
    attempted.current = new AbortController();
    const started = await call(host, "agent.signIn", { agent, method }, { signal: attempted.current.signal });
    setTerminal(started.terminal?.id);
    if (started.terminal) openTab(workspaceRef, { kind: "terminal", key: started.terminal.id }, { split: "bottom" });
  };
  const { signInMethods: methods, signInLinks } = details;
  return (
    <section className="agent-card request" aria-label="Sign in">
      <div className="row request-title">
        <KeyRound />
        <span className="grow">{session.name} is not signed in</span>
      </div>
      <div className="request-body">
        {[...new Set([...signInLinks, ...screenLinks])].slice(-MAX_LINKS).map((link) => (
          <SignInLink key={link} link={link} />
        ))}
        <div className="row attachments">
          {methods.map(({ id, name }) => (
            <ActionButton key={id} disabled={!online} run={() => signIn(id)}>
              {name}
            </ActionButton>
          ))}
        </div>
        <p className="muted">
          {methods.length === 0 && "Sign in with its own command in a terminal, and try again. "}A preset whose provider
          has a key needs no sign-in.
        </p>
      </div>
      <div className="row request-buttons">
        <Button variant="ghost" className="compact" onClick={() => attempt(() => showSettings("providers"))}>
          Providers…
        </Button>
        <ActionButton variant="ghost" className="compact" disabled={!online} run={resume}>
          Try again
        </ActionButton>
      </div>
    </section>
  );
}

/** The links on a terminal's screen that lead back to the host, for as long as it runs. */
function useTerminalLinks(
  host: string,
  terminal: string | undefined,
  onEnd: (terminal: string) => Promise<void>,
): string[] {
  const state = useEntity(host, "terminals", terminal)?.state;
  const running = state === "running" ? terminal : undefined;
  const { data, reload } = useQuery(host, "terminal.read", running ? { terminal: running } : undefined);
  useEffect(() => {
    if (!data) return;
    const timer = setTimeout(reload, SCREEN_POLL_MS);
    return () => clearTimeout(timer);
  }, [data, reload]);
  const ended = useEffectEvent(onEnd);
  useEffect(() => {
    if (terminal && state === "exited") attempt(() => ended(terminal));
  }, [terminal, state]);
  return findLinks(data?.text ?? "").filter(callbackPort);
}
