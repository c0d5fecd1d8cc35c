import { create } from "zustand";
import type { FileStatus } from "#protocol/contract/git.ts";
import { hasCode } from "#protocol/errors.ts";
import { call } from "../../bridge/remote.ts";
import { confirm } from "../../ui/dialog.tsx";
import { countOf } from "../../ui/format.ts";
import { toast } from "../../ui/toast.tsx";
import { type WorkspaceRef, workspaceKey } from "../../workbench/extension.ts";
import { showPanel } from "../../workbench/navigation.ts";
import { draftKey, loadDraft } from "../common/drafts.ts";
import { setStatus } from "./status.ts";

const TRANSFER_LABELS = {
  fetch: ["Fetching", "Fetched"],
  pull: ["Pulling", "Pulled"],
  push: ["Pushing", "Pushed"],
} as const;

type Changed = Pick<FileStatus, "path">;

/** The running fetch, pull or push, keyed by `workspaceKey`. */
export const useTransfers = create<Readonly<Record<string, { label: string; cancel: () => void } | undefined>>>(
  () => ({}),
);

export async function stage(workspaceRef: WorkspaceRef, files: readonly Changed[]): Promise<void> {
  const paths = files.map(({ path }) => path);
  setStatus(workspaceRef, await call(workspaceRef.host, "git.stage", { workspace: workspaceRef.workspaceId, paths }));
}

export async function unstage(workspaceRef: WorkspaceRef, files: readonly Changed[]): Promise<void> {
  const paths = files.map(({ path }) => path);
  setStatus(workspaceRef, await call(workspaceRef.host, "git.unstage", { workspace: workspaceRef.workspaceId, paths }));
}

export async function discard(workspaceRef: WorkspaceRef, files: readonly Changed[]): Promise<void> {
  const paths = files.map(({ path }) => path);
  const confirmed = await confirm({
    title: `Discard the changes to ${paths.length === 1 ? paths[0] : countOf(paths.length, "file")}?`,
    description: "What is not staged is gone for good, and an untracked file is deleted.",
    action: "Discard",
    danger: true,
  });
  if (confirmed)
    setStatus(
      workspaceRef,
      await call(workspaceRef.host, "git.discard", { workspace: workspaceRef.workspaceId, paths }),
    );
}

/** Git stages the file as it is, so ask first if it has unsaved edits or still contains conflict markers. */
export async function markResolved(workspaceRef: WorkspaceRef, path: string): Promise<void> {
  const { text } = await call(workspaceRef.host, "file.readText", { workspace: workspaceRef.workspaceId, path }).catch(
    (error: unknown) => {
      if (!hasCode(error, "file_not_found", "file_not_text", "file_too_large", "file_wrong_kind")) throw error;
      return { text: "" };
    },
  );
  const description = (await loadDraft(draftKey(workspaceRef, "file", path)))
    ? "Your edits to it are not saved, and would be left out."
    : /^(<{7}|>{7}) /m.test(text) && "It still has conflict markers.";
  if (!description || (await confirm({ title: `Mark ${path} as resolved?`, description, action: "Mark as resolved" })))
    await stage(workspaceRef, [{ path }]);
}

export async function takeSide(workspaceRef: WorkspaceRef, path: string, side: "ours" | "theirs"): Promise<void> {
  const confirmed = await confirm({
    title: `Keep the ${side === "ours" ? "current" : "incoming"} version of ${path}?`,
    description: "It replaces the whole file, with any edits that you have made to it.",
    action: "Replace",
  });
  if (confirmed)
    setStatus(
      workspaceRef,
      await call(workspaceRef.host, "git.resolve", { workspace: workspaceRef.workspaceId, path, side }),
    );
}

export async function transfer(
  workspaceRef: WorkspaceRef,
  kind: keyof typeof TRANSFER_LABELS,
  mode?: "merge" | "rebase",
): Promise<void> {
  const key = workspaceKey(workspaceRef);
  showPanel("git");
  if (useTransfers.getState()[key]) return;
  const controller = new AbortController();
  const show = (label: string) => useTransfers.setState({ [key]: { label, cancel: () => controller.abort() } });
  const [doing, done] = TRANSFER_LABELS[kind];
  show(`${doing}…`);
  try {
    const status = await call(
      workspaceRef.host,
      `git.${kind}`,
      { workspace: workspaceRef.workspaceId, ...(mode && { mode }) },
      { signal: controller.signal, onProgress: ({ label }) => show(label) },
    );
    setStatus(workspaceRef, status);
    toast(done);
  } catch (error) {
    // Conflicts need no error toast: the Git panel lists them and says what to do.
    if (!hasCode(error, "git_conflicts")) throw error;
  } finally {
    useTransfers.setState({ [key]: undefined });
  }
}
