import { FileX } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import type { TextFormat } from "#protocol/contract/files.ts";
import { hasCode } from "#protocol/errors.ts";
import { useOnline } from "../../bridge/app-state.ts";
import { call } from "../../bridge/remote.ts";
import { adviceFor } from "../../ui/advice.ts";
import { Button } from "../../ui/button.tsx";
import { lazy } from "../../ui/lazy.tsx";
import { Empty, Pending, WithCode } from "../../ui/states.tsx";
import { type TabProps, workspaceKey } from "../../workbench/extension.ts";
import { removeTab } from "../../workbench/tabs.ts";
import { draftKey } from "../common/drafts.ts";
import { extensionOf } from "../common/paths.ts";
import { useWatch } from "../common/use-watch.ts";
import { DocumentView } from "./document-view.tsx";
import { ImageTab } from "./image-tab.tsx";
import { useShownFiles } from "./shown-file.ts";
import { useDocument } from "./use-document.ts";
import { imageType } from "./use-image.ts";

const MarkdownPreview = lazy(() => import("./markdown-preview.tsx"));

export default function FileTab(props: TabProps) {
  const { workspaceRef, tab, visible } = props;
  useEffect(() => {
    if (visible) useShownFiles.setState({ [workspaceKey(workspaceRef)]: tab.key });
  }, [workspaceRef, tab.key, visible]);
  const isBitmap = imageType(tab.key) && extensionOf(tab.key) !== "svg";
  return isBitmap ? <ImageTab {...props} /> : <TextTab {...props} />;
}

function TextTab(props: TabProps) {
  const { workspaceRef, tab, visible } = props;
  const { host, workspaceId: workspace } = workspaceRef;
  const path = tab.key;
  const online = useOnline(host);
  const [deleted, setDeleted] = useState(false);
  // On a write, the host copies the line endings and byte order mark from the existing file. Remember them here in case
  // the file is deleted and has to be created again.
  const format = useRef<TextFormat>(undefined);
  const document = useDocument<string | null>({
    host,
    draftKey: draftKey(workspaceRef, "file", path),
    async read() {
      const file = await call(host, "file.readText", { workspace, path }).catch((error: unknown) => {
        if (!hasCode(error, "file_not_found")) throw error;
        return { text: "", revision: null, format: format.current };
      });
      format.current = file.format;
      setDeleted(file.revision === null);
      return file;
    },
    async write(version) {
      const originalFormat = version.revision === null ? format.current : undefined;
      const written = await call(host, "file.writeText", { workspace, path, ...version, format: originalFormat });
      setDeleted(false);
      return written;
    },
  });
  useWatch(workspaceRef, visible ? [path] : undefined, document.reload);

  const { text, error } = document;
  if (text === undefined && error && hasCode(error, "file_not_text", "file_too_large"))
    return (
      <Empty icon={FileX} title={error.message}>
        <WithCode text={adviceFor(error)} />
      </Empty>
    );
  if (text === undefined) return <Pending online={online} error={error} reload={document.reload} />;
  if (deleted && !document.unsaved)
    return (
      <Empty
        icon={FileX}
        title="This file is gone"
        actions={<Button onClick={() => removeTab(workspaceRef, tab)}>Close</Button>}
      >
        {path} was deleted or moved on the host.
      </Empty>
    );
  const extension = extensionOf(path);
  const preview =
    extension === "svg" ? (
      // As an image, an SVG runs no script and fetches nothing.
      <img className="checkered" alt={path} src={`data:image/svg+xml,${encodeURIComponent(text.toWellFormed())}`} />
    ) : (
      ["md", "markdown"].includes(extension) && <MarkdownPreview {...{ workspaceRef, path, text }} />
    );
  return <DocumentView {...props} {...{ document, text, path, preview, deleted }} title={path} label={path} />;
}
