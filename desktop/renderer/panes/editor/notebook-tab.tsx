import { useEffect, useEffectEvent } from "react";
import { useEntity, useOnline } from "../../bridge/app-state.ts";
import { call } from "../../bridge/remote.ts";
import { lazy } from "../../ui/lazy.tsx";
import { Pending } from "../../ui/states.tsx";
import { attempt } from "../../ui/toast.tsx";
import type { TabProps } from "../../workbench/extension.ts";
import { draftKey } from "../common/drafts.ts";
import { DocumentView } from "./document-view.tsx";
import { useDocument } from "./use-document.ts";

const SAVE_AFTER_MS = 600;
const PATH = "notebook.md";
const MarkdownPreview = lazy(() => import("./markdown-preview.tsx"));

export default function NotebookTab(props: TabProps) {
  const { workspaceRef } = props;
  const { host, workspaceId: workspace } = workspaceRef;
  const online = useOnline(host);
  const document = useDocument<number>({
    host,
    draftKey: draftKey(workspaceRef, "notebook"),
    read: () => call(host, "notebook.read", { workspace }),
    write: (version) => call(host, "notebook.write", { workspace, ...version }),
  });
  const { text } = document;
  const revision = useEntity(host, "notebooks", workspace)?.revision;
  useEffect(document.reload, [revision]);

  const maySave = online && document.unsaved && document.hostText === undefined;
  const save = useEffectEvent(() => maySave && attempt(() => document.save()));
  useEffect(() => {
    const timer = setTimeout(save, SAVE_AFTER_MS);
    return () => clearTimeout(timer);
  }, [text, maySave]);
  useEffect(() => () => void save(), []);

  if (text === undefined) return <Pending online={online} error={document.error} reload={document.reload} />;
  return (
    <DocumentView
      {...props}
      {...{ document, text }}
      path={PATH}
      label="Notebook"
      title="Kept on the host, outside the repository"
      prosePlaceholder="Notes on this workspace, in Markdown…"
      preview={<MarkdownPreview workspaceRef={workspaceRef} path={PATH} text={text} />}
    />
  );
}
