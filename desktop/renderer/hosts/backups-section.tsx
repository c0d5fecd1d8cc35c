import { useOnline } from "../bridge/app-state.ts";
import { bridge } from "../bridge/connection.ts";
import { useLocalQuery } from "../bridge/queries.ts";
import { ActionButton } from "../ui/action-button.tsx";
import { formatBytes, formatTime } from "../ui/format.ts";
import { Setting } from "../ui/setting.tsx";
import { ErrorCard } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";

const SHOWN_BACKUPS = 5;

export function BackupsSection({ host }: { host: string }) {
  const { data, error, reload } = useLocalQuery(["backup.list", host], () => bridge().call("backup.list", { host }));
  const online = useOnline(host);
  const backUp = () => bridge().call("backup.make", { host }).then(toast).then(reload);
  return (
    <section aria-label="Backups">
      <h2 className="section-title">Backups</h2>
      {error && <ErrorCard error={error} />}
      <div className="card">
        <Setting
          title="The server's data"
          description={
            data?.backups.length
              ? `Kept in ${data.folder}`
              : "Projects, workspaces, notebooks and agent history, but not your files."
          }
        >
          <ActionButton disabled={!online} run={backUp}>
            Back up
          </ActionButton>
        </Setting>
        {data?.backups.slice(0, SHOWN_BACKUPS).map(({ name, bytes, madeAt }) => (
          <Setting key={name} title={formatTime(madeAt)} description={formatBytes(bytes)}>
            <ActionButton variant="ghost" run={() => bridge().call("backup.restore", { host, name }).then(toast)}>
              Restore…
            </ActionButton>
          </Setting>
        ))}
      </div>
    </section>
  );
}
