import { Copy } from "lucide-react";
import { useState } from "react";
import { quote } from "shlex";
import type { PairedDevice } from "#protocol/contract/upkeep.ts";
import type { Permission } from "#protocol/session/permission.ts";
import { useOnline } from "../bridge/app-state.ts";
import { useRemoteQuery } from "../bridge/queries.ts";
import { call } from "../bridge/remote.ts";
import { ActionButton } from "../ui/action-button.tsx";
import { Button } from "../ui/button.tsx";
import { confirm, Dialog, FormDialog } from "../ui/dialog.tsx";
import { Segmented } from "../ui/form.tsx";
import { formatTime } from "../ui/format.ts";
import { showOverlay } from "../ui/overlays.tsx";
import { Setting } from "../ui/setting.tsx";
import { Badge, Output, Pending } from "../ui/states.tsx";
import { copyText } from "../ui/toast.tsx";

const LEVELS: Record<Permission, string> = {
  "read-only": "Read only",
  "approve-only": "Approve only",
  "full-control": "Full control",
};

export function DevicesSection({ host }: { host: string }) {
  const { data, error, reload } = useRemoteQuery(host, "device.list", {});
  const online = useOnline(host);
  const revoke = async ({ id, name, isCaller }: PairedDevice) => {
    const description = `${isCaller ? "This is the device that you are using. " : ""}It is disconnected at once. If it can log in to the account, its user can pair it again: remove its SSH key too.`;
    if (!(await confirm({ title: `Revoke ${name}?`, description, action: "Revoke", danger: true }))) return;
    await call(host, "device.revoke", { device: id });
    reload();
  };
  const pair = () => showOverlay((close) => <PairingDialog host={host} close={close} />).then(reload);
  return (
    <section aria-label="Devices">
      <h2 className="section-title">Devices</h2>
      <div className="card">
        {!data && <Pending {...{ online, error, reload }} />}
        {data?.map((device) => (
          <Setting
            key={device.id}
            title={
              <>
                {device.name}
                {device.isCaller && <Badge tone="accent">this device</Badge>}
              </>
            }
            description={`${LEVELS[device.permission]} · ${presenceOf(device)}`}
          >
            {device.revokedAt === null && (
              <ActionButton variant="ghost" disabled={!online} run={() => revoke(device)}>
                Revoke…
              </ActionButton>
            )}
          </Setting>
        ))}
        {data && (
          <Setting title="Another device" description="A code lets it watch, approve or do everything.">
            <ActionButton disabled={!online} run={pair}>
              Pair…
            </ActionButton>
          </Setting>
        )}
      </div>
    </section>
  );
}

function presenceOf({ revokedAt, connections, lastSeenAt }: PairedDevice): string {
  if (revokedAt !== null) return `revoked ${formatTime(revokedAt)}`;
  return connections > 0 ? "connected" : `last seen ${formatTime(lastSeenAt)}`;
}

function PairingDialog({ host, close }: { host: string; close: () => void }) {
  const [permission, setPermission] = useState<Permission>("read-only");
  const [code, setCode] = useState<string>();
  if (code === undefined) {
    const submit = async () => setCode((await call(host, "device.pair", { permission })).code);
    return (
      <FormDialog title="Pair another device" action="Make a code" onClose={close} onSubmit={submit}>
        <Segmented label="Permission" value={permission} options={LEVELS} onChange={setPermission} />
      </FormDialog>
    );
  }
  const command = `vibex connect ${quote(host)} --code ${code}`;
  return (
    <Dialog
      title="Run this on the other device"
      description="The code works once, within five minutes."
      onClose={close}
    >
      <div className="dialog-form">
        <Output label="Command">{command}</Output>
        <div className="dialog-buttons">
          <span className="grow" />
          <Button icon={Copy} onClick={() => copyText(command)}>
            Copy
          </Button>
          <Button variant="primary" onClick={() => close()}>
            Done
          </Button>
        </div>
      </div>
    </Dialog>
  );
}
