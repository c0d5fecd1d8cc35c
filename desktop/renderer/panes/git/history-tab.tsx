import "./git.css";
import { GitCommitHorizontal, GitMerge, History } from "lucide-react";
import { useMemo, useRef, useState } from "react";
import type { Commit } from "#protocol/contract/git.ts";
import { useOnline } from "../../bridge/app-state.ts";
import { useHostQuery } from "../../bridge/queries.ts";
import { call } from "../../bridge/remote.ts";
import { ActionButton } from "../../ui/action-button.tsx";
import { formatTime } from "../../ui/format.ts";
import { Badge, Empty, Pending } from "../../ui/states.tsx";
import { copyText } from "../../ui/toast.tsx";
import type { TabProps } from "../../workbench/extension.ts";
import { openTab } from "../../workbench/tabs.ts";
import { useTabFocus } from "../../workbench/use-tab-focus.ts";
import { OfflineNote } from "../common/labels.tsx";
import { RowList, type RowListHandle } from "../common/row-list.tsx";
import { useGitStatus } from "./status.ts";
import { timeAgo } from "./time-ago.ts";

const PAGE_COMMITS = 300;

interface Log {
  readonly head: string;
  readonly commits: readonly Commit[];
  readonly more: boolean;
}

export default function HistoryTab(props: TabProps) {
  const watched = useGitStatus(props.workspaceRef, props.visible);
  const online = useOnline(props.workspaceRef.host);
  if (!watched.status) return <Pending online={online} {...watched} />;
  const { head } = watched.status;
  return head ? <Commits {...props} head={head} /> : <Empty icon={History} title="No commits yet" />;
}

function Commits(props: TabProps & { head: string }) {
  const { workspaceRef, head } = props;
  const online = useOnline(workspaceRef.host);
  const query = { workspace: workspaceRef.workspaceId, ref: head, limit: PAGE_COMMITS };
  const loadFirstPage = async (signal: AbortSignal): Promise<Log> => ({
    head,
    ...(await call(workspaceRef.host, "git.log", query, { signal })),
  });
  // The old list stays while a new head's commits load, which preserves the focus, the cursor and the scroll position.
  const {
    data: firstPage,
    error,
    reload,
  } = useHostQuery(workspaceRef.host, ["git.log", query], loadFirstPage, { keepPrevious: true });
  const [withOlderPages, setWithOlderPages] = useState<Log>();
  if (firstPage && withOlderPages && withOlderPages.head !== firstPage.head) setWithOlderPages(undefined);
  const log = withOlderPages ?? firstPage;
  const rows = useMemo(
    () => log?.commits.map((commit) => ({ key: commit.id, name: commit.subject, depth: 0, commit })) ?? [],
    [log],
  );
  const list = useRef<RowListHandle>(null);
  useTabFocus(props, log && (() => list.current?.focus()));
  if (!log || error) return <Pending {...{ online, error, reload }} />;
  const loadMore = async () => {
    const { commits, more } = await call(workspaceRef.host, "git.log", {
      ...query,
      ref: log.head,
      skip: log.commits.length,
    });
    setWithOlderPages({ head: log.head, commits: [...log.commits, ...commits], more });
  };
  return (
    <div className="column fill">
      <RowList
        ref={list}
        label="Commits"
        className="history"
        rows={rows}
        renderRow={({ commit }) => <CommitRow commit={commit} />}
        onOpen={({ key }, keepFocus) =>
          openTab(workspaceRef, { kind: "commit", key: "", params: { id: key } }, { keepFocus })
        }
        menu={(row) => [row && { label: "Copy the commit's id", run: () => copyText(row.key) }]}
      />
      {log.more && (
        <ActionButton variant="ghost" disabled={!online} run={loadMore}>
          Load older commits
        </ActionButton>
      )}
      <OfflineNote online={online} />
    </div>
  );
}

function CommitRow({ commit: { id, parents, subject, refs, author, authoredAt } }: { commit: Commit }) {
  return (
    <>
      {parents.length > 1 ? <GitMerge /> : <GitCommitHorizontal />}
      <span className="truncate commit-subject">{subject}</span>
      <span className="row grow commit-refs">
        {refs.map((name) => (
          <Badge key={name} tone="accent">
            {name}
          </Badge>
        ))}
      </span>
      <span className="truncate faint small commit-author">{author}</span>
      <span className="faint small commit-time" title={formatTime(authoredAt)}>
        {timeAgo(authoredAt)}
      </span>
      <span className="mono faint">{id.slice(0, 7)}</span>
    </>
  );
}
