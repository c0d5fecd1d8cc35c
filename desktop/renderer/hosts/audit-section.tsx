import { ChevronLeft, ChevronRight, RefreshCw } from "lucide-react";
import { useState } from "react";
import { useOnline } from "../bridge/app-state.ts";
import { useRemoteQuery } from "../bridge/queries.ts";
import { IconButton } from "../ui/button.tsx";
import { formatTime } from "../ui/format.ts";
import { Badge, Empty, Pending } from "../ui/states.tsx";

const PAGE_ENTRIES = 10;

export function AuditSection({ host }: { host: string }) {
  /** The paging cursors: the id of the last entry on each page that is newer than the one shown. */
  const [cursors, setCursors] = useState<readonly number[]>([]);
  const { data, error, reload } = useRemoteQuery(host, "audit.list", {
    limit: PAGE_ENTRIES + 1,
    before: cursors.at(-1),
  });
  const online = useOnline(host);
  const entries = data?.slice(0, PAGE_ENTRIES) ?? [];
  const last = data && data.length > PAGE_ENTRIES ? entries.at(-1) : undefined;
  return (
    <section aria-label="Audit">
      <div className="row">
        <h2 className="section-title grow">Audit</h2>
        <IconButton icon={RefreshCw} label="Refresh" onClick={reload} />
        <IconButton
          icon={ChevronLeft}
          label="Later"
          disabled={cursors.length === 0}
          onClick={() => setCursors(cursors.slice(0, -1))}
        />
        <IconButton
          icon={ChevronRight}
          label="Earlier"
          disabled={!last}
          onClick={() => last && setCursors([...cursors, last.id])}
        />
      </div>
      <div className="card">
        {!data && <Pending {...{ online, error, reload }} />}
        {data?.length === 0 && <Empty title="Nothing has been done yet" />}
        {entries.map(({ id, at, deviceName, action, subject, outcome }) => (
          <div key={id} className="row audit-entry" title={`${deviceName}: ${subject}`}>
            <code>{action}</code>
            <span className="grow truncate faint">{subject}</span>
            {outcome !== "ok" && <Badge tone="danger">{outcome}</Badge>}
            <span className="faint truncate">{deviceName}</span>
            <time className="faint">{formatTime(at)}</time>
          </div>
        ))}
      </div>
    </section>
  );
}
