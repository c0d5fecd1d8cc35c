import { useState } from "react";
import type { Workspace } from "#protocol/contract/workspaces.ts";
import { useRemoteQuery } from "../bridge/queries.ts";
import { call } from "../bridge/remote.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { Checkbox } from "../ui/form.tsx";
import { ErrorCard, Output } from "../ui/states.tsx";

export default function DeleteWorkspaceDialog(props: { host: string; workspace: Workspace; close: () => void }) {
  const { host, workspace, close } = props;
  const [withWorktree, setWithWorktree] = useState(false);
  const [force, setForce] = useState(false);
  const { data, error, reload } = useRemoteQuery(host, "workspace.losses", { workspace: workspace.id, withWorktree });
  const { blockers = [], ignored = [], hasNotes } = data ?? {};
  const submit = async () => {
    await call(host, "workspace.delete", { workspace: workspace.id, withWorktree, force }).catch((thrown: unknown) => {
      reload();
      throw thrown;
    });
    close();
  };
  return (
    <FormDialog
      title={`Delete ${workspace.name}?`}
      description={`Its terminals and agent sessions${hasNotes ? ", and its notebook," : ""} go with it. The branch stays.`}
      action="Delete workspace"
      danger
      disabled={!data || (blockers.length > 0 && !force)}
      onClose={close}
      onSubmit={submit}
    >
      {workspace.codeTarget === "worktree" && (
        <Checkbox
          label="Delete its worktree's folder too"
          checked={withWorktree}
          onChange={(event) => {
            setWithWorktree(event.target.checked);
            setForce(false);
          }}
        />
      )}
      {error && <ErrorCard error={error} />}
      {ignored.length > 0 && (
        <div className="field">
          <p className="muted">These files, which Git ignores, go with the folder:</p>
          <Output label="Ignored files">{ignored.join("\n")}</Output>
        </div>
      )}
      {blockers.length > 0 && (
        <div className="field">
          <p className="muted">This would be lost:</p>
          <Output label="What would be lost">{blockers.join("\n")}</Output>
          <Checkbox label="Delete it anyway" checked={force} onChange={(event) => setForce(event.target.checked)} />
        </div>
      )}
    </FormDialog>
  );
}
