import "./ports.css";
import { Cable, Copy, ExternalLink, Plus, X } from "lucide-react";
import type { Forward } from "#desktop/bridge/views.ts";
import type { ListeningPort } from "#protocol/contract/transfer.ts";
import { useHost, useOnline } from "../../bridge/app-state.ts";
import { Button, IconButton } from "../../ui/button.tsx";
import { openLink } from "../../ui/open-link.ts";
import { Dot, Empty, Pending } from "../../ui/states.tsx";
import { attempt, copyText } from "../../ui/toast.tsx";
import type { WorkspaceRef } from "../../workbench/extension.ts";
import { openTab } from "../../workbench/tabs.ts";
import { OfflineNote } from "../common/labels.tsx";
import { addressOf, askToForward, forward, stopForward } from "./forwards.ts";
import { useListeningPorts } from "./use-listening-ports.ts";

export default function PortsPanel({ workspaceRef, visible }: { workspaceRef: WorkspaceRef; visible: boolean }) {
  const online = useOnline(workspaceRef.host);
  const forwards = useHost(workspaceRef.host)?.forwards ?? [];
  const { data, error, reload } = useListeningPorts(workspaceRef.host, visible);
  if (!data || error) return <Pending {...{ online, error, reload }} />;
  const numbers = [...new Set([...data, ...forwards].map(({ port }) => port))].sort((one, other) => one - other);
  const ask = () => attempt(() => askToForward(workspaceRef.host));
  return (
    <div className="column fill">
      <div className="toolbar">
        <span className="grow truncate section-title">Listening on the host</span>
        <IconButton icon={Plus} label="Forward a port" disabled={!online} onClick={ask} />
      </div>
      {numbers.length === 0 ? (
        <Empty icon={Cable} title="Nothing is listening">
          Start a server in a terminal, and its port shows here.
        </Empty>
      ) : (
        <ul className="grow scroll ports" aria-label="Ports">
          {numbers.map((port) => (
            <PortRow
              key={port}
              {...{ workspaceRef, port, online }}
              listening={data.find((other) => other.port === port)}
              forwarded={forwards.find((other) => other.port === port)}
            />
          ))}
        </ul>
      )}
      <OfflineNote online={online} />
    </div>
  );
}

interface PortRowProps {
  workspaceRef: WorkspaceRef;
  port: number;
  online: boolean;
  listening: ListeningPort | undefined;
  forwarded: Forward | undefined;
}

function PortRow({ workspaceRef, port, online, listening, forwarded }: PortRowProps) {
  const { host } = workspaceRef;
  const cannotForward = listening?.forwardable === false;
  const preview = async () => {
    if (!forwarded) await forward(host, port);
    openTab(workspaceRef, { kind: "port", key: String(port) });
  };
  return (
    <li aria-label={`Port ${port}`}>
      <div className="row">
        <Dot tone={forwarded && listening ? "success" : "neutral"} label={forwarded ? "Forwarded" : "Not forwarded"} />
        <span className="port-number">{port}</span>
        <span className="grow truncate faint">{listening ? listening.process : "Not listening"}</span>
        {!forwarded && !cannotForward && (
          <Button
            variant="ghost"
            className="compact"
            disabled={!online}
            onClick={() => attempt(() => forward(host, port))}
          >
            Forward
          </Button>
        )}
        {!cannotForward && (
          <Button className="compact" disabled={!online} onClick={() => attempt(preview)}>
            Preview
          </Button>
        )}
      </div>
      {cannotForward && <p className="faint small">Only on {listening.addresses.join(", ")}, and not on loopback.</p>}
      {forwarded && (
        <div className="row">
          <span className="grow truncate mono muted">127.0.0.1:{forwarded.localPort}</span>
          <IconButton icon={Copy} label="Copy address" onClick={() => copyText(addressOf(forwarded))} />
          <IconButton icon={ExternalLink} label="Open in browser" onClick={() => openLink(addressOf(forwarded))} />
          <IconButton icon={X} label="Stop forwarding" onClick={() => attempt(() => stopForward(host, port))} />
        </div>
      )}
    </li>
  );
}
