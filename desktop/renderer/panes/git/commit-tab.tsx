import { Copy } from "lucide-react";
import { useOnline } from "../../bridge/app-state.ts";
import { useRemoteQuery } from "../../bridge/queries.ts";
import { IconButton } from "../../ui/button.tsx";
import { formatTime } from "../../ui/format.ts";
import { Empty, Pending } from "../../ui/states.tsx";
import { copyText } from "../../ui/toast.tsx";
import type { TabProps } from "../../workbench/extension.ts";
import { Review } from "./review.tsx";

export default function CommitTab(props: TabProps) {
  const { host, workspaceId: workspace } = props.workspaceRef;
  const id = String(props.tab.params?.id);
  const online = useOnline(host);
  const commit = useRemoteQuery(host, "git.log", { workspace, ref: id, limit: 1 }).data?.commits[0];
  const { data, error, reload } = useRemoteQuery(host, "git.diff", { workspace, commit: id });
  if (!data) return <Pending {...{ online, error, reload }} />;
  return (
    <div className="column fill">
      {commit && (
        <div className="commit-summary" role="group" aria-label="Commit" tabIndex={0}>
          <h2>{commit.subject}</h2>
          <div className="row faint small">
            <span className="truncate" title={commit.email}>
              {commit.author} · {formatTime(commit.authoredAt)} · {id.slice(0, 10)}
            </span>
            <IconButton icon={Copy} label="Copy the commit's id" onClick={() => copyText(id)} />
          </div>
          {commit.body && <p className="muted">{commit.body}</p>}
        </div>
      )}
      {data.files.length > 0 ? <Review key={id} {...props} {...data} /> : <Empty title="This commit changes no file" />}
    </div>
  );
}
