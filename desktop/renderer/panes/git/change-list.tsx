import { Check, FileText, Minus, Plus, Undo2 } from "lucide-react";
import { useMemo, useState } from "react";
import type { FileStatus, GitStatus } from "#protocol/contract/git.ts";
import { IconButton } from "../../ui/button.tsx";
import type { MenuAction } from "../../ui/menu.tsx";
import { attempt } from "../../ui/toast.tsx";
import type { WorkspaceRef } from "../../workbench/extension.ts";
import { openTab } from "../../workbench/tabs.ts";
import { Chevron, PathLabel } from "../common/labels.tsx";
import { type Row, RowList } from "../common/row-list.tsx";
import { openFile } from "../editor/open-file.ts";
import { ChangeMark } from "./change-mark.tsx";
import { discard, markResolved, stage, takeSide, unstage } from "./git-actions.ts";

const GROUPS = { conflict: "Conflicts", staged: "Staged", unstaged: "Changes" } as const;
type Group = keyof typeof GROUPS;

/** A row is either one file or a group's heading. Actions on a heading apply to all files in the group. */
type ChangeRow = Row & { readonly group: Group; readonly files: readonly FileStatus[]; readonly file?: FileStatus };

export function ChangeList({
  workspaceRef,
  status,
  online,
}: {
  workspaceRef: WorkspaceRef;
  status: GitStatus;
  online: boolean;
}) {
  const [folded, setFolded] = useState<ReadonlySet<Group>>(new Set());
  const rows = useMemo(() => rowsOf(status.files, folded), [status, folded]);
  const actions = (row: ChangeRow | undefined) =>
    row ? actionsOf(workspaceRef, row, status).map((action) => ({ ...action, disabled: !online })) : [];
  const open = ({ group, file }: ChangeRow, keepFocus: boolean) => {
    if (!file) return setFolded(folded.symmetricDifference(new Set([group])));
    if (group === "conflict") return openFile(workspaceRef, file.path, { keepFocus });
    openTab(
      workspaceRef,
      { kind: "changes", key: "", params: { staged: group === "staged", path: file.path } },
      { keepFocus },
    );
  };
  const renderRow = (row: ChangeRow) => {
    const { group, file, files, expanded } = row;
    const change = file && (group === "conflict" ? group : file[group]);
    return (
      <>
        {file ? (
          <PathLabel path={file.path} />
        ) : (
          <>
            <Chevron expanded={expanded} />
            <span className="grow truncate section-title">
              {GROUPS[group]} <span className="group-count">{files.length}</span>
            </span>
          </>
        )}
        <span className={file ? "on-hover" : "group-actions"}>
          {actions(row).map(
            ({ icon, label, disabled, run }) =>
              icon && (
                <IconButton key={label} {...{ icon, label, disabled }} tabIndex={-1} onClick={() => attempt(run)} />
              ),
          )}
        </span>
        {change && <ChangeMark change={change} />}
      </>
    );
  };
  return <RowList label="Changes" indent={20} keepFocusOnClick {...{ rows, renderRow }} menu={actions} onOpen={open} />;
}

function rowsOf(all: readonly FileStatus[], folded: ReadonlySet<Group>): ChangeRow[] {
  return (["conflict", "staged", "unstaged"] as const).flatMap((group) => {
    const files = all.filter((file) => file[group]);
    if (files.length === 0) return [];
    const heading = { key: group, name: "", depth: 0, expanded: !folded.has(group), group, files };
    const members = files.map((file) => ({
      key: `${group} ${file.path}`,
      name: "",
      depth: 1,
      group,
      files: [file],
      file,
    }));
    return [heading, ...(heading.expanded ? members : [])];
  });
}

/** A row's menu actions. Those with an icon are also shown as buttons on the row. */
function actionsOf(workspaceRef: WorkspaceRef, { group, file, files }: ChangeRow, status: GitStatus): MenuAction[] {
  if (group === "conflict")
    return file
      ? [
          { label: "Mark as resolved", icon: Check, keys: "s", run: () => markResolved(workspaceRef, file.path) },
          { label: "Keep the current version…", run: () => takeSide(workspaceRef, file.path, "ours") },
          { label: "Keep the incoming version…", run: () => takeSide(workspaceRef, file.path, "theirs") },
        ]
      : [];
  const all = file ? "" : " all";
  // If the list is truncated, "all" uses "." to include the unlisted files. It does not when there are conflicts,
  // because staging "." would mark them as resolved.
  const targets =
    !file && status.omitted > 0 && !status.files.some(({ conflict }) => conflict) ? [{ path: "." }] : files;
  const openActions =
    file && file[group] !== "deleted"
      ? [{ label: "Open file", icon: FileText, keys: "o", run: () => openFile(workspaceRef, file.path) }]
      : [];
  if (group === "staged")
    return [
      ...openActions,
      { label: `Unstage${all}`, icon: Minus, keys: "u", run: () => unstage(workspaceRef, targets) },
    ];
  return [
    ...openActions,
    { label: `Discard${all}…`, icon: Undo2, keys: "Delete", run: () => discard(workspaceRef, files) },
    { label: `Stage${all}`, icon: Plus, keys: "s", run: () => stage(workspaceRef, targets) },
  ];
}
