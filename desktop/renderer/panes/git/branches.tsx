import { Cloud, GitBranch, GitBranchPlus } from "lucide-react";
import { useState } from "react";
import type { Branch } from "#protocol/contract/git.ts";
import { useOnline } from "../../bridge/app-state.ts";
import { useRemoteQuery } from "../../bridge/queries.ts";
import { call } from "../../bridge/remote.ts";
import { confirm } from "../../ui/dialog.tsx";
import { showOverlay } from "../../ui/overlays.tsx";
import { Picker, type PickerItem } from "../../ui/picker.tsx";
import { toast } from "../../ui/toast.tsx";
import type { WorkspaceRef } from "../../workbench/extension.ts";
import { emptyPickerMessage } from "../common/empty-picker-message.ts";
import { setStatus } from "./status.ts";
import { timeAgo } from "./time-ago.ts";

const MAX_LISTED = 100;

/** `branch` is undefined for the item that creates a new branch. */
type Picked = PickerItem & { readonly name: string; readonly branch?: Branch };

export async function switchBranch(workspaceRef: WorkspaceRef): Promise<void> {
  const picked = await showOverlay<Picked>((close) => <BranchPicker purpose="switch" {...{ workspaceRef, close }} />);
  if (!picked) return;
  const { name, branch } = picked;
  const where = branch?.remote
    ? { branch: localName(name), create: true, from: name }
    : { branch: name, create: !branch };
  setStatus(
    workspaceRef,
    await call(workspaceRef.host, "git.switch", { workspace: workspaceRef.workspaceId, ...where }),
  );
}

export async function deleteBranch(workspaceRef: WorkspaceRef): Promise<void> {
  const picked = await showOverlay<Picked>((close) => <BranchPicker purpose="delete" {...{ workspaceRef, close }} />);
  const description = "Git refuses if it has commits that are not merged.";
  if (!picked || !(await confirm({ title: `Delete ${picked.name}?`, description, action: "Delete", danger: true })))
    return;
  await call(workspaceRef.host, "git.delete-branch", { workspace: workspaceRef.workspaceId, branch: picked.name });
  toast(`Deleted ${picked.name}`);
}

function BranchPicker(props: {
  workspaceRef: WorkspaceRef;
  purpose: "switch" | "delete";
  close: (picked?: Picked) => void;
}) {
  const { workspaceRef, purpose, close } = props;
  const [query, setQuery] = useState("");
  const online = useOnline(workspaceRef.host);
  const { data, error } = useRemoteQuery(workspaceRef.host, "git.branches", { workspace: workspaceRef.workspaceId });
  // Git allows no spaces in a name.
  const typed = query.trim().replaceAll(/\s+/g, "-");
  const locals = new Set(data?.flatMap(({ name, remote }) => (remote ? [] : name)));
  const isOffered = ({ name, remote, current }: Branch) =>
    purpose === "delete" ? !remote && !current : !remote || !locals.has(localName(name));
  const items: Picked[] = (data ?? [])
    .filter((branch) => isOffered(branch) && branch.name.toLowerCase().includes(typed.toLowerCase()))
    .sort(
      (one, other) =>
        Number(other.name === typed) - Number(one.name === typed) || Number(one.remote) - Number(other.remote),
    )
    .slice(0, MAX_LISTED)
    .map((branch) => ({
      id: `${branch.remote} ${branch.name}`,
      label: branch.name,
      detail: branch.current ? "current" : timeAgo(branch.committedAt),
      icon: branch.remote ? Cloud : GitBranch,
      name: branch.name,
      branch,
    }));
  if (data && purpose === "switch" && typed && !locals.has(typed))
    items.push({
      id: "new",
      label: `Create ${typed}`,
      detail: "from the current commit",
      icon: GitBranchPlus,
      name: typed,
    });
  return (
    <Picker
      label="Branches"
      placeholder={purpose === "switch" ? "Switch to a branch, or name a new one" : "Delete a local branch"}
      {...{ items, query, close }}
      onQuery={setQuery}
      empty={emptyPickerMessage(online, error, data && "No branch matches.")}
    />
  );
}

function localName(remoteBranch: string): string {
  return remoteBranch.slice(remoteBranch.indexOf("/") + 1);
}
