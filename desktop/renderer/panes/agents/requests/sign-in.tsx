import { KeyRound } from "lucide-react";
import { use } from "react";
import { MAX_SIGN_IN_LINKS } from "#client/agents/sign-in.ts";
import type { AgentDetails, AgentSession } from "#protocol/contract/agents.ts";
import { call } from "../../../bridge/remote.ts";
import { showSettings } from "../../../settings/show-settings.tsx";
import { ActionButton } from "../../../ui/action-button.tsx";
import { Button } from "../../../ui/button.tsx";
import { attempt } from "../../../ui/toast.tsx";
import { AgentContext } from "../agent-context.ts";
import { SignInLink } from "./sign-in-link.tsx";
import { useSignIn } from "./use-sign-in.ts";

export function SignIn({
  session,
  details,
  online,
}: {
  session: AgentSession;
  details: AgentDetails;
  online: boolean;
}) {
  const { host, agent } = use(AgentContext);
  const { terminalLinks, start } = useSignIn();
  const resume = () => call(host, "agent.resume", { agent });
  const { signInMethods: methods, signInLinks } = details;
  return (
    <section className="agent-card request" aria-label="Sign in">
      <div className="row request-title">
        <KeyRound />
        <span className="grow">{session.name} is not signed in</span>
      </div>
      <div className="request-body">
        {[...new Set([...signInLinks, ...terminalLinks])].slice(-MAX_SIGN_IN_LINKS).map((link) => (
          <SignInLink key={link} link={link} />
        ))}
        <div className="row attachments">
          {methods.map(({ id, name }) => (
            <ActionButton key={id} disabled={!online} run={() => start(id)}>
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
