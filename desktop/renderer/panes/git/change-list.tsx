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

/** A group's heading, which stands for all of its files, or one file. */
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
  return <RowList label="Changes" indent={20} staysOnClick {...{ rows, renderRow }} menu={actions} onOpen={open} />;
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

/** Those with an icon are buttons on the row too. */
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
  // "All" takes in the files that are too many to list, unless staging those would mark conflicts as resolved.
  const meant = !file && status.omitted > 0 && !status.files.some(({ conflict }) => conflict) ? [{ path: "." }] : files;
  const opening =
    file && file[group] !== "deleted"
      ? [{ label: "Open file", icon: FileText, keys: "o", run: () => openFile(workspaceRef, file.path) }]
      : [];
  if (group === "staged")
    return [...opening, { label: `Unstage${all}`, icon: Minus, keys: "u", run: () => unstage(workspaceRef, meant) }];
  return [
    ...opening,
    { label: `Discard${all}…`, icon: Undo2, keys: "Delete", run: () => discard(workspaceRef, files) },
    { label: `Stage${all}`, icon: Plus, keys: "s", run: () => stage(workspaceRef, meant) },
  ];
}
