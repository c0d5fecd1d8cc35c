import { ExternalLink } from "lucide-react";
import { use, useEffect, useRef } from "react";
import { forwardSignInPort } from "#client/agents/sign-in.ts";
import { callbackPort } from "#protocol/agents/sign-in-link.ts";
import { useHost } from "../../../bridge/app-state.ts";
import { ActionButton } from "../../../ui/action-button.tsx";
import { openLink } from "../../../ui/open-link.ts";
import { attempt } from "../../../ui/toast.tsx";
import { forward, stopForward } from "../../ports/forwards.ts";
import { AgentContext } from "../agent-context.ts";

/** A sign-in link. If it leads back to a port on the host, opening it forwards that port until the link goes away. */
export function SignInLink({ link }: { link: string }) {
  const { host } = use(AgentContext);
  const view = useHost(host);
  const port = view?.isThisMachine ? undefined : callbackPort(link);
  const isMine = useRef(false);
  useEffect(
    () => () => {
      if (port && isMine.current) attempt(() => stopForward(host, port));
    },
    [host, port],
  );
  const open = async () => {
    if (port && !view?.forwards.some((other) => other.port === port && other.localPort === port)) {
      await forwardSignInPort(port, ({ localPort }) => forward(host, port, localPort));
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
