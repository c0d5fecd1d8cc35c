import { useMemo } from "react";
import { Empty } from "../../ui/states.tsx";
import type { WorkspaceRef } from "../../workbench/extension.ts";
import { folderOf } from "../common/paths.ts";
import { LinkBase } from "../markdown/links.tsx";
import { Markdown } from "../markdown/markdown.tsx";

/** YAML front matter is shown as a code block. Parsed as Markdown, it would become a rule and one long heading. */
const FRONT_MATTER = /^---\r?\n([\w-]+:.*?)\n---(?=\r?\n|$)/s;

export default function MarkdownPreview({
  workspaceRef,
  path,
  text,
}: {
  workspaceRef: WorkspaceRef;
  path: string;
  text: string;
}) {
  const base = useMemo(() => ({ ...workspaceRef, folder: folderOf(path) }), [workspaceRef, path]);
  if (!text.trim()) return <Empty title="Nothing to preview" />;
  return (
    <LinkBase value={base}>
      <Markdown text={text.replace(FRONT_MATTER, "````yaml\n$1\n````")} />
    </LinkBase>
  );
}
