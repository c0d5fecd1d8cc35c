import { useRef, useState } from "react";
import type { GitStatus } from "#protocol/contract/git.ts";
import { call } from "../../bridge/remote.ts";
import { Button } from "../../ui/button.tsx";
import { Checkbox, TextArea } from "../../ui/form.tsx";
import { countOf } from "../../ui/format.ts";
import { attempt, toast } from "../../ui/toast.tsx";
import type { WorkspaceRef } from "../../workbench/extension.ts";
import { currentDraft, draftKey, setDraft, useDraft } from "../common/drafts.ts";
import { usePanelFocus } from "../common/panel-focus.ts";
import { setStatus } from "./status.ts";

export function CommitBox(props: { workspaceRef: WorkspaceRef; status: GitStatus; online: boolean; visible: boolean }) {
  const { workspaceRef, status, online, visible } = props;
  const { host, workspaceId: workspace } = workspaceRef;
  const key = draftKey(workspaceRef, "commit");
  const draft = useDraft<string>(key);
  const message = draft ?? "";
  const [amend, setAmend] = useState(false);
  const [busy, setBusy] = useState(false);
  const input = useRef<HTMLTextAreaElement>(null);
  usePanelFocus("git", visible, () => input.current?.focus());
  const staged = status.files.filter((file) => file.staged).length;
  const hasChanges = staged > 0 || status.omitted > 0 || amend;
  const isReady = online && !busy && message.trim() !== "" && hasChanges;

  const commit = async () => {
    if (!isReady) return;
    setBusy(true);
    const after = await call(host, "git.commit", { workspace, message, amend }).finally(() => setBusy(false));
    setStatus(workspaceRef, after);
    if (currentDraft(key) === message) setDraft(key, null);
    setAmend(false);
    toast(`Committed ${after.head?.slice(0, 7)}`);
  };
  const chooseAmend = async (chosen: boolean) => {
    setAmend(chosen);
    if (!chosen || message) return;
    const [last] = (await call(host, "git.log", { workspace, limit: 1 })).commits;
    if (last && !currentDraft(key)) setDraft(key, `${last.subject}\n\n${last.body}`.trim());
  };
  if (status.files.length === 0 && !status.head) return null;
  return (
    <div className="pane-form commit-box">
      <TextArea
        ref={input}
        aria-label="Commit message"
        placeholder="Commit message"
        value={message}
        readOnly={busy || draft === undefined}
        onChange={({ target }) => setDraft(key, target.value || null)}
        onKeyDown={({ key: pressed, ctrlKey, metaKey }) =>
          pressed === "Enter" && (ctrlKey || metaKey) && attempt(commit)
        }
      />
      <div className="row">
        <span className="grow muted small">
          <Checkbox
            label="Amend"
            checked={amend}
            disabled={!status.head || !online}
            onChange={({ target }) => attempt(() => chooseAmend(target.checked))}
          />
        </span>
        <Button
          variant={isReady ? "primary" : "plain"}
          className="compact"
          title={hasChanges ? undefined : "Stage a change first"}
          busy={busy}
          disabled={!isReady}
          onClick={() => attempt(commit)}
        >
          {staged && !status.omitted ? `Commit ${countOf(staged, "file")}` : "Commit"}
        </Button>
      </div>
    </div>
  );
}
