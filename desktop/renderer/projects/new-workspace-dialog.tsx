import { useId, useState } from "react";
import type { Project } from "#protocol/contract/workspaces.ts";
import { VibexError } from "#protocol/errors.ts";
import { useRemoteQuery } from "../bridge/queries.ts";
import { call } from "../bridge/remote.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { Field, Input, Segmented, Select } from "../ui/form.tsx";
import { reportError } from "../ui/toast.tsx";
import { showWorkspace } from "../workbench/navigation.ts";

const TARGETS = { branch: "Own branch", worktree: "Existing worktree", root: "Project root" };

export default function NewWorkspaceDialog(props: { host: string; project: Project; close: () => void }) {
  const { host, project, close } = props;
  const [name, setName] = useState("");
  const [target, setTarget] = useState<keyof typeof TARGETS>("branch");
  const [typedBranch, setBranch] = useState("");
  const [from, setFrom] = useState("");
  const [chosenWorktree, setWorktree] = useState<string>();
  const { branches = [], worktrees = [] } = useRemoteQuery(host, "project.targets", { project: project.id }).data ?? {};
  const [branchList, startList] = [useId(), useId()];

  const unusedWorktrees = worktrees.filter(({ workspaceId }) => workspaceId === null);
  const worktree = chosenWorktree ?? unusedWorktrees[0]?.path;
  const branch = typedBranch.trim() || branchFor(name);
  // Offer remote branches without the remote's prefix. For such a name, the server creates a local branch that tracks
  // the remote one.
  const names = new Set(branches.map((known) => (known.remote ? known.name.replace(/^[^/]*\//, "") : known.name)));
  const isNew = !names.has(branch);
  const submit = async () => {
    const where = { branch: { branch, from: (isNew && from.trim()) || undefined }, worktree: { worktree }, root: {} };
    const created = await call(host, "workspace.create", { project: project.id, name: name.trim(), ...where[target] });
    showWorkspace({ host, workspaceId: created.id });
    close();
    if (created.warning) {
      const advice = { next: "Its folder may need setting up by hand.", detail: created.warning };
      reportError(new VibexError("git_failed", "The workspace was made, but a Git hook failed.", advice));
    }
  };
  return (
    <FormDialog
      title={`New workspace in ${project.name}`}
      action="Create workspace"
      disabled={!name.trim() || (target === "branch" && !branch) || (target === "worktree" && !worktree)}
      onClose={close}
      onSubmit={submit}
    >
      <Field label="Name">
        <Input placeholder="What you are working on" value={name} onChange={(event) => setName(event.target.value)} />
      </Field>
      <Segmented label="Works in" value={target} options={TARGETS} onChange={setTarget} />
      {target === "branch" && (
        <>
          <Field label="Branch" hint={`${isNew ? "A new" : "An existing"} branch, in a worktree of its own.`}>
            <Input
              list={branchList}
              placeholder={branchFor(name)}
              value={typedBranch}
              onChange={(event) => setBranch(event.target.value)}
            />
          </Field>
          {isNew && (
            <Field label="Starts from">
              <Input
                list={startList}
                placeholder="What the project root has checked out"
                value={from}
                onChange={(event) => setFrom(event.target.value)}
              />
            </Field>
          )}
          <datalist id={branchList}>
            {[...names].map((known) => (
              <option key={known} value={known} />
            ))}
          </datalist>
          <datalist id={startList}>
            {branches.map((existing) => (
              <option key={existing.name} value={existing.name} />
            ))}
          </datalist>
        </>
      )}
      {target === "worktree" && unusedWorktrees.length > 0 && (
        <Field label="Worktree">
          <Select value={worktree} onChange={(event) => setWorktree(event.target.value)}>
            {unusedWorktrees.map(({ path }) => (
              <option key={path}>{path}</option>
            ))}
          </Select>
        </Field>
      )}
      {target === "worktree" && unusedWorktrees.length === 0 && (
        <p className="muted">No worktree is without a workspace.</p>
      )}
      {target === "root" && <p className="muted">Shares the files and the branch of {project.rootPath}.</p>}
    </FormDialog>
  );
}

function branchFor(name: string): string {
  return (name.toLowerCase().match(/[\p{L}\p{M}\p{N}_]+/gu) ?? []).join("-");
}
