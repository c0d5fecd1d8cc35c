import { useState } from "react";
import type { HostView } from "#desktop/bridge/views.ts";
import type { ServerStatus } from "#protocol/contract/runtime.ts";

import { bridge } from "../bridge/connection.ts";
import { useHostQuery } from "../bridge/queries.ts";
import { ActionButton } from "../ui/action-button.tsx";
import { Checkbox } from "../ui/form.tsx";
import { formatTime } from "../ui/format.ts";
import { Setting } from "../ui/setting.tsx";
import { Badge, ErrorCard } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";
import { CopyDiagnostics } from "./connection-card.tsx";
import { KeeperRows } from "./keeper-rows.tsx";

export function ServerSection({ host: { id: host }, status }: { host: HostView; status: ServerStatus }) {
  const { data, error, reload } = useHostQuery(host, ["host.installation"], () =>
    bridge().call("host.installation", { host }),
  );
  const [progress, setProgress] = useState<string>();
  const change = (method: "host.upgrade" | "host.rollback" | "host.restart") => async () => {
    try {
      toast(await bridge().call(method, { host }, { onProgress: ({ label }) => setProgress(`${label}…`) }));
    } finally {
      setProgress(undefined);
      reload();
    }
  };
  const togglePin = () => bridge().call("host.pin", { host, pinned: !data?.pinned }).then(reload);
  return (
    <section aria-label="Server">
      <h2 className="section-title">Server</h2>
      {error && <ErrorCard error={error} />}
      <div className="card">
        <Setting
          title={
            <>
              Version {status.version}
              {data?.pinned && <Badge tone="warning">pinned</Badge>}
            </>
          }
          description={
            progress ?? `${data ? `This app has ${data.clientVersion}. ` : ""}Work carries on through an upgrade.`
          }
        >
          <ActionButton disabled={!data} run={togglePin}>
            {data?.pinned ? "Unpin" : "Pin"}
          </ActionButton>
          <ActionButton run={change("host.upgrade")}>Upgrade</ActionButton>
        </Setting>
        <Setting
          title="Previous version"
          description={
            data && (data.previous ? `${data.previous}. Going back pins it.` : "There is none on this host.")
          }
        >
          <ActionButton disabled={data && !data.previous} run={change("host.rollback")}>
            Roll back
          </ActionButton>
        </Setting>
        <KeeperRows host={host} />
        <Setting title="Process" description={`${status.pids.server}, running since ${formatTime(status.startedAt)}`}>
          <CopyDiagnostics host={host} />
          <ActionButton run={change("host.restart")}>Restart</ActionButton>
        </Setting>
      </div>
    </section>
  );
}

export function RemovalSection({ host }: { host: string }) {
  const [purge, setPurge] = useState(false);
  return (
    <section aria-label="Removal">
      <h2 className="section-title">Removal</h2>
      <div className="card">
        <Setting title="Uninstall the server" description="Ends its work. Your repositories and worktrees stay.">
          <Checkbox label="With its data" checked={purge} onChange={(event) => setPurge(event.target.checked)} />
          <ActionButton run={() => bridge().call("host.uninstall", { host, purge }).then(toast)}>
            Uninstall…
          </ActionButton>
        </Setting>
      </div>
    </section>
  );
}
