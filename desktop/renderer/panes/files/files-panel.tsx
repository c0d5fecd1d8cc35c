import { ChevronsDownUp, FilePlus, FolderOpen, FolderPlus, Link2, RotateCw } from "lucide-react";
import { useEffect, useMemo, useRef } from "react";
import type { FileStatus } from "#protocol/contract/git.ts";
import { useEntity, useOnline } from "../../bridge/app-state.ts";
import { Button, IconButton } from "../../ui/button.tsx";
import type { MenuEntry } from "../../ui/menu.tsx";
import { Empty, Pending } from "../../ui/states.tsx";
import { attempt, copyText } from "../../ui/toast.tsx";
import { type WorkspaceRef, workspaceKey } from "../../workbench/extension.ts";
import { fileIcon } from "../common/file-icon.ts";
import { Chevron, OfflineNote } from "../common/labels.tsx";
import { usePanelFocus } from "../common/panel-focus.ts";
import { folderOf, nameOf } from "../common/paths.ts";
import { RowList, type RowListHandle } from "../common/row-list.tsx";
import { openFile } from "../editor/open-file.ts";
import { useShownFiles } from "../editor/shown-file.ts";
import { ChangeMark } from "../git/change-mark.tsx";
import { useGitStatus } from "../git/status.ts";
import { createEntry, deleteEntry, renameEntry } from "./file-actions.ts";
import { type TreeRow, useTree } from "./use-tree.ts";

export default function FilesPanel({ workspaceRef, visible }: { workspaceRef: WorkspaceRef; visible: boolean }) {
  const online = useOnline(workspaceRef.host);
  const root = useEntity(workspaceRef.host, "workspaces", workspaceRef.workspaceId)?.path ?? "";
  const tree = useTree(workspaceRef, visible);
  const list = useRef<RowListHandle>(null);
  const { status } = useGitStatus(workspaceRef, visible);
  const changes = useMemo(() => new Map(status?.files.map((file) => [file.path, file])), [status]);
  const isReady = visible && tree.rows !== undefined;
  const shownFile = useShownFiles((files) => files[workspaceKey(workspaceRef)]);
  useEffect(() => {
    if (!isReady || shownFile === undefined) return;
    tree.reveal(shownFile);
    list.current?.select(shownFile);
  }, [isReady, shownFile]);
  usePanelFocus("files", isReady, (path) => {
    if (path) tree.reveal(path);
    list.current?.focus(path);
  });

  const show = (path: string | undefined) => {
    if (path === undefined) return;
    tree.reveal(path);
    tree.refresh();
    list.current?.select(path);
  };
  const create = (folder: string, kind: "file" | "folder") =>
    attempt(() => createEntry(workspaceRef, folder, kind).then(show));
  const menu = (row: TreeRow | undefined): MenuEntry[] => {
    const path = row && row.kind !== "note" ? row.key : undefined;
    const folder = row?.kind === "folder" ? row.key : folderOf(path ?? "");
    const creating: MenuEntry[] = [
      { label: "New file…", keys: "Insert", disabled: !online, run: () => create(folder, "file") },
      { label: "New folder…", disabled: !online, run: () => create(folder, "folder") },
    ];
    if (path === undefined) return creating;
    return [
      row?.kind === "file" && {
        label: "Open to the side",
        run: () => openFile(workspaceRef, path, { split: "right" }),
      },
      ...creating,
      "separator",
      { label: "Copy path", run: () => copyText(`${root}/${path}`) },
      { label: "Copy relative path", run: () => copyText(path) },
      "separator",
      { label: "Rename…", keys: "F2", disabled: !online, run: () => renameEntry(workspaceRef, path).then(show) },
      {
        label: "Delete…",
        keys: "Delete",
        danger: true,
        disabled: !online,
        run: () => deleteEntry(workspaceRef, path, row?.kind === "folder" && !row.isLink).then(tree.refresh),
      },
    ];
  };

  if (!tree.rows) return <Pending online={online} error={tree.error} reload={tree.refresh} />;
  return (
    <div className="column fill">
      <div className="toolbar">
        <span className="grow truncate section-title" title={root}>
          {nameOf(root)}
        </span>
        <IconButton icon={FilePlus} label="New file" disabled={!online} onClick={() => create("", "file")} />
        <IconButton icon={FolderPlus} label="New folder" disabled={!online} onClick={() => create("", "folder")} />
        <IconButton icon={RotateCw} label="Refresh" disabled={!online} onClick={tree.refresh} />
        <IconButton icon={ChevronsDownUp} label="Collapse folders" onClick={tree.collapse} />
      </div>
      {tree.rows.length === 0 ? (
        <Empty
          icon={FolderOpen}
          title="No files yet"
          actions={<Button onClick={() => create("", "file")}>Create a file</Button>}
        />
      ) : (
        <RowList
          ref={list}
          label="Files"
          rows={tree.rows}
          menu={menu}
          renderRow={(row) => <Entry row={row} change={changes.get(row.key)} />}
          onOpen={({ kind, key }, keepFocus) =>
            kind === "folder" ? tree.toggle(key) : kind === "file" && openFile(workspaceRef, key, { keepFocus })
          }
        />
      )}
      {online && tree.polling && <p className="pane-note">Changes show late. {tree.polling}</p>}
      <OfflineNote online={online} />
    </div>
  );
}

function Entry({ row, change }: { row: TreeRow; change: FileStatus | undefined }) {
  const Icon = fileIcon(row.name);
  const kind = change && (change.conflict ? "conflict" : (change.unstaged ?? change.staged));
  return (
    <>
      {row.kind === "folder" && <Chevron expanded={row.expanded} />}
      {row.kind === "file" && <Icon />}
      <span className={`grow truncate ${row.kind === "note" ? "faint small" : ""}`} title={row.name}>
        {row.name}
      </span>
      {row.isLink && <Link2 role="img" aria-label="Link" />}
      {kind && <ChangeMark change={kind} />}
    </>
  );
}
