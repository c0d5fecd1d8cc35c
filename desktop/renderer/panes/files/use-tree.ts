import { useEffect, useMemo, useRef, useState } from "react";
import { MAX_FOLDER_ENTRIES } from "#protocol/contract/file-limits.ts";
import type { FolderListing } from "#protocol/contract/files.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { useEpoch } from "../../bridge/app-state.ts";
import { call } from "../../bridge/remote.ts";
import type { WorkspaceRef } from "../../workbench/extension.ts";
import { currentDraft, draftKey, setDraft, useDraft } from "../common/drafts.ts";
import { foldersAbove, joinPath } from "../common/paths.ts";
import type { Row } from "../common/row-list.tsx";
import { useWatch } from "../common/use-watch.ts";

/** A row's key is its path. A `note` row explains why a folder's listing is missing or incomplete. */
export interface TreeRow extends Row {
  readonly kind: "folder" | "file" | "note";
  readonly isLink?: boolean;
}

type Listings = ReadonlyMap<string, FolderListing | VibexError>;

export interface Tree {
  readonly rows: readonly TreeRow[] | undefined;
  readonly error: VibexError | undefined;
  /** Why the host has to poll for changes, which makes them show late. Null if it does not. */
  readonly polling: string | null;
  readonly toggle: (folder: string) => void;
  /** Expands the folders that contain a path. */
  readonly reveal: (path: string) => void;
  readonly collapse: () => void;
  readonly refresh: () => void;
}

/** The file tree's rows. Expanded folders are watched for changes while `visible` is true. */
export function useTree(workspaceRef: WorkspaceRef, visible: boolean): Tree {
  const key = draftKey(workspaceRef, "open folders");
  const expanded = useDraft<readonly string[]>(key);
  const [listings, setListings] = useState<Listings>(new Map());
  const { rows, folders } = useMemo(() => flatten(listings, new Set(expanded)), [listings, expanded]);
  /**
   * The folders with a request in flight. The value is true if the folder changed meanwhile and must be listed again.
   */
  const loading = useRef(new Map<string, boolean>()).current;

  const load = async (path: string) => {
    const isRunning = loading.has(path);
    loading.set(path, true);
    if (isRunning) return;
    while (loading.get(path)) {
      loading.set(path, false);
      const listing = await call(workspaceRef.host, "file.list", { workspace: workspaceRef.workspaceId, path }).catch(
        VibexError.from,
      );
      if (!hasCode(listing, "host_not_connected", "connection_lost"))
        setListings((before) => (isSame(before.get(path), listing) ? before : new Map(before).set(path, listing)));
    }
    loading.delete(path);
  };
  const epoch = useEpoch(workspaceRef.host);
  useEffect(() => {
    if (epoch === undefined) return;
    for (const path of folders) if (!listings.has(path) && !loading.has(path)) void load(path);
  }, [folders, epoch]);
  const polling = useWatch(workspaceRef, visible ? folders : undefined, (path) => void load(path));

  const open = () => currentDraft<readonly string[]>(key) ?? [];
  const root = listings.get("");
  return {
    rows: root && expanded !== undefined && !(root instanceof VibexError) ? rows : undefined,
    error: root instanceof VibexError ? root : undefined,
    polling,
    toggle: (folder) =>
      setDraft(key, open().includes(folder) ? open().filter((other) => other !== folder) : [...open(), folder]),
    reveal(path) {
      const closed = foldersAbove(path).filter((folder) => !open().includes(folder));
      if (closed.length > 0) setDraft(key, [...open(), ...closed]);
    },
    collapse: () => setDraft(key, null),
    refresh() {
      for (const path of folders) void load(path);
    },
  };
}

function flatten(listings: Listings, expanded: ReadonlySet<string>): { rows: TreeRow[]; folders: string[] } {
  const rows: TreeRow[] = [];
  const folders: string[] = [];
  const add = (folder: string, depth: number) => {
    folders.push(folder);
    const listing = listings.get(folder);
    const note = (name: string) => rows.push({ key: `${folder}/`, name, depth, kind: "note" });
    if (!listing) return;
    if (listing instanceof VibexError) return void note(listing.message);
    const links = new Set(listing.links);
    for (const name of listing.folders) {
      if (name === ".git") continue;
      const key = joinPath(folder, name);
      rows.push({ key, name, depth, kind: "folder", expanded: expanded.has(key), isLink: links.has(name) });
      if (expanded.has(key)) add(key, depth + 1);
    }
    for (const name of listing.files)
      if (name !== ".git")
        rows.push({
          key: joinPath(folder, name),
          name,
          depth,
          kind: "file",
          isLink: links.size > 0 && links.has(name),
        });
    if (listing.truncated) note(`Only the first ${MAX_FOLDER_ENTRIES.toLocaleString("en")} are listed.`);
  };
  add("", 0);
  return { rows, folders };
}

function isSame(one: FolderListing | VibexError | undefined, other: FolderListing | VibexError): boolean {
  if (!one || one instanceof VibexError || other instanceof VibexError) return false;
  return (["folders", "files", "links"] as const).every(
    (part) => one[part].length === other[part].length && one[part].every((name, index) => name === other[part][index]),
  );
}
