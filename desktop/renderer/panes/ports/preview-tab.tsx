import "./ports.css";
import { Cable, ExternalLink, RotateCw } from "lucide-react";
import { useRef, useState } from "react";
import { useHost, useOnline } from "../../bridge/app-state.ts";
import { ActionButton } from "../../ui/action-button.tsx";
import { IconButton } from "../../ui/button.tsx";
import { Input } from "../../ui/form.tsx";
import { openLink } from "../../ui/open-link.ts";
import { Banner, Empty, Offline } from "../../ui/states.tsx";
import type { TabProps } from "../../workbench/extension.ts";
import { openTab } from "../../workbench/tabs.ts";
import { useTabFocus } from "../../workbench/use-tab-focus.ts";
import { addressOf, forward } from "./forwards.ts";
import { useListeningPorts } from "./use-listening-ports.ts";

export default function PreviewTab(props: TabProps) {
  const { workspaceRef, tab, visible } = props;
  const port = Number(tab.key);
  const path = String(tab.params?.path ?? "/");
  const online = useOnline(workspaceRef.host);
  const forwarded = useHost(workspaceRef.host)?.forwards.find((other) => other.port === port);
  const isNothingListening = useListeningPorts(workspaceRef.host, visible).data?.every((other) => other.port !== port);
  const [typed, setTyped] = useState(path);
  const [loads, setLoads] = useState(0);
  const bar = useRef<HTMLFormElement>(null);
  // Focus the address bar, because the app's shortcuts do not work while the iframe has the focus.
  useTabFocus(props, forwarded && (() => bar.current?.querySelector("input")?.focus()));
  if (!forwarded && !online) return <Offline />;
  if (!forwarded)
    return (
      <Empty
        icon={Cable}
        title={`Port ${port} is not forwarded`}
        actions={<ActionButton run={() => forward(workspaceRef.host, port)}>Forward it</ActionButton>}
      />
    );
  // Always insert the slash here, so that no typed path can change the URL's host.
  const address = `${addressOf(forwarded)}/${path.replace(/^\//, "")}`;
  return (
    <div className="column fill">
      <form
        ref={bar}
        className="toolbar preview-bar"
        onSubmit={(event) => {
          event.preventDefault();
          openTab(workspaceRef, { ...tab, params: { path: typed } }, { keepFocus: true });
          setLoads(loads + 1);
        }}
      >
        <IconButton type="submit" icon={RotateCw} label="Reload" />
        <span className="mono faint">127.0.0.1:{forwarded.localPort}</span>
        <Input className="mono" aria-label="Path" value={typed} onChange={({ target }) => setTyped(target.value)} />
        <IconButton icon={ExternalLink} label="Open in browser" onClick={() => openLink(address)} />
      </form>
      {online && isNothingListening && <Banner>None of your programs listens on port {port}.</Banner>}
      <iframe
        key={loads}
        className="grow preview-frame"
        title={`Preview of port ${port}`}
        src={address}
        sandbox="allow-scripts allow-forms allow-same-origin"
        referrerPolicy="no-referrer"
      />
    </div>
  );
}
