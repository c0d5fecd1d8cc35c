import { CircleCheck, X } from "lucide-react";
import { useEffect, useRef } from "react";
import type { FileDiff, FileStatus, Hunk } from "#protocol/contract/git.ts";
import { useOnline } from "../../bridge/app-state.ts";
import { useHostQuery } from "../../bridge/queries.ts";
import { call } from "../../bridge/remote.ts";
import { Button, IconButton } from "../../ui/button.tsx";
import { confirm } from "../../ui/dialog.tsx";
import { Segmented } from "../../ui/form.tsx";
import { countOf } from "../../ui/format.ts";
import { Empty, Pending } from "../../ui/states.tsx";
import { attempt } from "../../ui/toast.tsx";
import type { TabProps, WorkspaceRef } from "../../workbench/extension.ts";
import { openTab } from "../../workbench/tabs.ts";
import { OfflineNote } from "../common/labels.tsx";
import { discard, stage, unstage } from "./git-actions.ts";
import { Review } from "./review.tsx";
import { setStatus, useGitStatus } from "./status.ts";

/** The most paths that one call to `git.diff` accepts. */
const MAX_UNTRACKED = 100;

export default function ChangesTab(props: TabProps) {
  const { workspaceRef, tab, visible } = props;
  const staged = tab.params?.staged === true;
  const path = String(tab.params?.path ?? "");
  const side = staged ? "staged" : "unstaged";
  const online = useOnline(workspaceRef.host);
  const watched = useGitStatus(workspaceRef, visible);
  const changed = watched.status?.files ?? [];
  const requestedAtReport = useRef<number>(undefined);
  const key = watched.status && ["git.diff", workspaceRef.workspaceId, side, path];
  const { data, error, isFetching, reload } = useHostQuery(workspaceRef.host, key, (signal) => {
    requestedAtReport.current = watched.reportCount;
    return loadDiff(workspaceRef, { staged, path, changed }, signal);
  });
  // Reload after each status report, but let a request in flight finish first. If it were cancelled, an agent that
  // keeps writing files would stop any diff from arriving.
  useEffect(() => {
    if (visible && !isFetching && requestedAtReport.current !== watched.reportCount) reload();
  }, [visible, isFetching, watched.reportCount, reload]);

  const show = (params: { staged: boolean; path: string }) =>
    openTab(workspaceRef, { ...tab, params }, { keepFocus: true });
  const onHunk = async (action: "stage" | "unstage" | "discard", file: FileDiff, hunk: Hunk) => {
    const question = {
      title: "Discard this hunk?",
      description: "It is gone for good.",
      action: "Discard",
      danger: true,
    };
    if (action === "discard" && !(await confirm(question))) return;
    const input = { workspace: workspaceRef.workspaceId, action, path: file.path, hunk: hunk.id };
    setStatus(workspaceRef, await call(workspaceRef.host, "git.hunk", input));
  };
  const button = (label: string, run: () => unknown, variant: "ghost" | "plain" = "ghost") => (
    <Button variant={variant} className="compact" disabled={!online} onClick={() => attempt(run)}>
      {label}
    </Button>
  );
  const fileActions = (file: FileDiff) =>
    staged ? (
      button("Unstage file", () => unstage(workspaceRef, [file]), "plain")
    ) : (
      <>
        {button("Discard", () => discard(workspaceRef, [file]))}
        {button("Stage file", () => stage(workspaceRef, [file]), "plain")}
      </>
    );
  const hunkActions = (file: FileDiff, hunk: Hunk) =>
    file.change === "modified" &&
    (staged ? (
      button("Unstage hunk", () => onHunk("unstage", file, hunk))
    ) : (
      <>
        {button("Discard", () => onHunk("discard", file, hunk))}
        {button("Stage hunk", () => onHunk("stage", file, hunk))}
      </>
    ));

  const body = () => {
    if (!data)
      return <Pending online={online} error={error ?? watched.error} reload={error ? reload : watched.reload} />;
    if (data.files.length > 0)
      return <Review key={`${side} ${path}`} {...props} {...data} {...{ fileActions, hunkActions }} />;
    const others = path && <Button onClick={() => show({ staged, path: "" })}>Show all files</Button>;
    return (
      <Empty icon={CircleCheck} title={`No ${side} changes`} actions={others}>
        {path && `In ${path}.`}
      </Empty>
    );
  };
  return (
    <div className="column fill">
      <div className="toolbar document-bar">
        <span className="row grow faint">
          <span className="truncate">{path || (data && countOf(data.files.length, "file"))}</span>
          {path && <IconButton icon={X} label="Show all files" onClick={() => show({ staged, path: "" })} />}
        </span>
        <Segmented
          label="Side"
          value={side}
          options={{ unstaged: "Unstaged", staged: "Staged" }}
          onChange={(chosen) => show({ staged: chosen === "staged", path })}
        />
      </div>
      {body()}
      {data && <OfflineNote online={online} />}
    </div>
  );
}

async function loadDiff(
  { host, workspaceId: workspace }: WorkspaceRef,
  { staged, path, changed }: { staged: boolean; path: string; changed: readonly FileStatus[] },
  signal: AbortSignal,
): Promise<{ files: FileDiff[]; truncated: boolean }> {
  const diff = (paths: string[]) => call(host, "git.diff", { workspace, staged, paths }, { signal });
  // Git reports a rename as one change only when it is given both paths.
  const from = staged && changed.find((file) => file.path === path)?.from;
  if (path) return diff(from ? [path, from] : [path]);
  // Git shows an untracked file only when it is named.
  const untracked = staged ? [] : changed.filter(({ unstaged }) => unstaged === "untracked").map((file) => file.path);
  const parts = await Promise.all([
    diff([]),
    ...(untracked.length > 0 ? [diff(untracked.slice(0, MAX_UNTRACKED))] : []),
  ]);
  return {
    files: parts.flatMap(({ files }) => files),
    truncated: untracked.length > MAX_UNTRACKED || parts.some(({ truncated }) => truncated),
  };
}
