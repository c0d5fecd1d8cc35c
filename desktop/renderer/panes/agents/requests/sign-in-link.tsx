import { ExternalLink } from "lucide-react";
import { use, useEffect, useRef } from "react";
import { callbackPort } from "#protocol/agents/sign-in-link.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { useHost } from "../../../bridge/app-state.ts";
import { ActionButton } from "../../../ui/action-button.tsx";
import { openLink } from "../../../ui/open-link.ts";
import { attempt } from "../../../ui/toast.tsx";
import { forward, stopForward } from "../../ports/forwards.ts";
import { AgentContext } from "../agent-context.ts";

/** The agent runs on the host and the browser here, so a link's way back is forwarded for as long as it is shown. */
export function SignInLink({ link }: { link: string }) {
  const { host } = use(AgentContext);
  const view = useHost(host);
  const port = view?.kind === "local" ? undefined : callbackPort(link);
  const isMine = useRef(false);
  useEffect(
    () => () => {
      if (port && isMine.current) attempt(() => stopForward(host, port));
    },
    [host, port],
  );
  const open = async () => {
    if (port && !view?.forwards.some((other) => other.port === port && other.localPort === port)) {
      await forward(host, port, port).catch((error: unknown) => {
        if (!hasCode(error, "port_in_use")) throw error;
        const next = "The sign-in needs that very port. End the program that has it, and open the link again.";
        throw new VibexError("port_in_use", `Port ${port} is in use on this computer.`, { next });
      });
      isMine.current = true;
    }
    openLink(link);
  };
  return (
    <div className="row">
      <div className="grow">
        <p className="truncate mono" title={link}>
          {URL.parse(link)?.origin ?? link}
        </p>
        {port && <p className="faint small">It leads back to port {port} on the host, which is forwarded meanwhile.</p>}
      </div>
      <ActionButton icon={ExternalLink} run={open}>
        Open link
      </ActionButton>
    </div>
  );
}
