import { hasCode, VibexError } from "#protocol/errors.ts";
import { call } from "../../bridge/remote.ts";
import { Button } from "../../ui/button.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import type { WorkspaceRef } from "../../workbench/extension.ts";
import { currentDraft, draftKey, setDraft } from "../common/drafts.ts";
import { nameOf } from "../common/paths.ts";
import { documentQueue, markSaved, type Version } from "./use-document.ts";

export default function UnsavedDialog(props: {
  workspaceRef: WorkspaceRef;
  path: string;
  close: (mayClose: boolean) => void;
}) {
  const { workspaceRef, path, close } = props;
  const key = draftKey(workspaceRef, "file", path);
  const discard = () => {
    setDraft(key, null);
    close(true);
  };
  const save = async () => {
    const draft = currentDraft<Version<string | null>>(key);
    if (!draft) return close(true);
    try {
      const { revision } = await call(workspaceRef.host, "file.writeText", {
        workspace: workspaceRef.workspaceId,
        path,
        ...draft,
      });
      markSaved(key, { text: draft.text, revision });
    } catch (error) {
      if (!hasCode(error, "file_conflict")) throw error;
      throw new VibexError("file_conflict", undefined, { next: "Cancel, and compare the two in the editor." });
    }
    close(true);
  };
  return (
    <FormDialog
      title={`Save ${nameOf(path)}?`}
      description="It has changes that are not on the host."
      action="Save"
      aside={
        <Button ref={focusSave} onClick={discard}>
          Discard changes
        </Button>
      }
      onSubmit={() => documentQueue.run(key, save)}
      onClose={() => close(false)}
    />
  );
}

/**
 * A dialog focuses its first button, which here is Discard. Focus Save instead, so that Enter does not discard the
 * text.
 */
function focusSave(button: HTMLButtonElement | null): void {
  button?.form?.querySelector<HTMLElement>("[type=submit]")?.focus();
}
