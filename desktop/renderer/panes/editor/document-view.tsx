import { TriangleAlert } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useOnline } from "../../bridge/app-state.ts";
import { ActionButton } from "../../ui/action-button.tsx";
import { Button } from "../../ui/button.tsx";
import { confirm } from "../../ui/dialog.tsx";
import { Segmented } from "../../ui/form.tsx";
import { Badge, Banner, Boundary } from "../../ui/states.tsx";
import { attempt } from "../../ui/toast.tsx";
import { Layer } from "../../workbench/deck.tsx";
import type { TabProps } from "../../workbench/extension.ts";
import { useTabFocus } from "../../workbench/use-tab-focus.ts";
import { CodeEditor, type EditorHandle } from "./code-editor.tsx";
import type { EditedDocument } from "./use-document.ts";

interface DocumentViewProps extends TabProps {
  document: EditedDocument;
  text: string;
  path: string;
  title: string;
  label: string;
  /**
   * Shown while the document is empty. Only the notebook sets it, and it also hides Save, since the notebook saves
   * automatically.
   */
  prosePlaceholder?: string;
  preview?: ReactNode;
  /** True if the file no longer exists on the host. */
  deleted?: boolean;
}

export function DocumentView(props: DocumentViewProps) {
  const { workspaceRef, tab, document, text, path, title, label, prosePlaceholder, preview, deleted } = props;
  const { hostText, unsaved, saving, readOnly, error } = document;
  const online = useOnline(workspaceRef.host);
  const editor = useRef<EditorHandle>(null);
  const previewed = useRef<HTMLDivElement>(null);
  const [mode, setMode] = useState<"edit" | "preview">("edit");
  const [comparing, setComparing] = useState(false);
  const inConflict = hostText !== undefined;
  if (comparing && !inConflict && !saving) setComparing(false);
  useTabFocus(props, () => (mode === "edit" ? editor : previewed).current?.focus());

  const { line, column = 0, length = 0, time } = tab.params ?? {};
  useEffect(() => {
    if (line === undefined) return;
    setMode("edit");
    editor.current?.goTo({ line: Number(line), column: Number(column), length: Number(length) });
  }, [line, column, length, time]);

  const compare = () => {
    setMode("edit");
    setComparing(true);
  };
  const save = async (overwrite = false) => {
    if (!(await document.save(overwrite))) compare();
  };
  const discard = async () => {
    const description = "Your unsaved text is replaced by what the host has.";
    if (await confirm({ title: "Discard your changes?", description, action: "Discard", danger: true }))
      document.discard();
  };

  return (
    <div
      className="column fill wrapping-banner"
      onKeyDown={(event) => {
        if (!(event.ctrlKey || event.metaKey) || event.altKey || event.shiftKey || event.key.toLowerCase() !== "s")
          return;
        event.preventDefault();
        attempt(save);
      }}
    >
      <div className="toolbar document-bar">
        <span className="grow truncate faint">{online ? title : "What you type is kept on this computer"}</span>
        {readOnly && <Badge>Read-only</Badge>}
        {prosePlaceholder === undefined ? (
          unsaved && (
            <Button className="compact" busy={saving} disabled={!online} onClick={() => attempt(save)}>
              Save
            </Button>
          )
        ) : (
          <span className="faint small">{unsaved ? "Not saved yet" : "Saved"}</span>
        )}
        {preview && (
          <Segmented label="View" value={mode} options={{ edit: "Edit", preview: "Preview" }} onChange={setMode} />
        )}
      </div>
      {error && (
        <Banner tone="danger" icon={TriangleAlert} actions={<Button onClick={document.reload}>Try again</Button>}>
          {error.message} Your unsaved text is kept on this computer.
        </Banner>
      )}
      {inConflict && (
        <Banner
          tone="warning"
          icon={TriangleAlert}
          actions={
            <span className="row">
              {!comparing && !deleted && <Button onClick={compare}>Compare</Button>}
              <Button onClick={() => attempt(discard)}>Discard mine</Button>
              <ActionButton variant="primary" disabled={!online} run={() => save(true)}>
                {deleted ? "Create it again" : "Save mine over it"}
              </ActionButton>
            </span>
          }
        >
          {deleted ? "It was deleted on the host while you edited it." : "It changed on the host while you edited it."}
          {comparing && !deleted && " Red is the host's text, and green is yours."}
        </Banner>
      )}
      <div className="stack grow">
        <Layer visible={mode === "edit"}>
          <CodeEditor
            ref={editor}
            {...{ label, path, text, readOnly, prosePlaceholder }}
            compareWith={comparing && !deleted ? hostText : undefined}
            onChange={document.edit}
          />
        </Layer>
        {mode === "preview" && (
          <div ref={previewed} className="layer scroll document-preview" role="group" aria-label="Preview" tabIndex={0}>
            <Boundary>{preview}</Boundary>
          </div>
        )}
      </div>
    </div>
  );
}
