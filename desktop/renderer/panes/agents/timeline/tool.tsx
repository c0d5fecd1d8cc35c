import {
  Brain,
  FileText,
  FolderInput,
  Globe,
  type LucideIcon,
  Pencil,
  Search,
  SquareTerminal,
  Trash2,
  Wrench,
} from "lucide-react";
import { use } from "react";
import type { Tool } from "#protocol/agents/items.ts";
import { Button, Spinner } from "../../../ui/button.tsx";
import { Badge, Output } from "../../../ui/states.tsx";
import { escapeBidiControls } from "../../common/escape-bidi-controls.ts";
import { TextDiff } from "../../diff/text-diff.tsx";
import { openFile } from "../../editor/open-file.ts";
import { AgentContext, useShortPath } from "../agent-context.ts";
import { TimelineImage } from "./timeline-image.tsx";

const ICONS = new Map<string, LucideIcon>([
  ["read", FileText],
  ["edit", Pencil],
  ["delete", Trash2],
  ["move", FolderInput],
  ["search", Search],
  ["execute", SquareTerminal],
  ["think", Brain],
  ["fetch", Globe],
]);

export function toolIcon({ action }: Tool): LucideIcon {
  return ICONS.get(action) ?? Wrench;
}

export function hasDetails({ input, content, paths }: Tool): boolean {
  return input !== null || content.length + paths.length > 0;
}

export function ToolStatus({ status }: Pick<Tool, "status">) {
  if (status === "failed") return <Badge tone="danger">Failed</Badge>;
  return status === "in_progress" && <Spinner />;
}

export function ToolDetails({ tool: { action, input, content, paths } }: { tool: Tool }) {
  const { host, workspaceId } = use(AgentContext);
  const shorten = useShortPath();
  const diffed = content.flatMap((part) => (part.type === "diff" ? part.path : []));
  // The input of an edit only repeats its diff, so it is hidden.
  const showsInput = input !== null && !(action === "edit" && diffed.length > 0);
  const others = paths.filter((path) => !diffed.includes(path)).map(shorten);
  return (
    <>
      {showsInput && <Output label="Input">{escapeBidiControls(input)}</Output>}
      {content.map((part, index) => {
        if (part.type === "image") return <TimelineImage key={index} image={part.image} />;
        if (part.type === "diff") return <TextDiff key={index} {...part} path={shorten(part.path)} />;
        return (
          <Output key={index} label="Output">
            {part.text.replace(/^```\w*\n(.*?)\n?```\s*$/s, "$1")}
          </Output>
        );
      })}
      {others.length > 0 && (
        <div className="row attachments">
          {others.map((path, index) =>
            path.startsWith("/") ? (
              <code key={index}>{path}</code>
            ) : (
              <Button
                key={index}
                className="compact"
                icon={FileText}
                onClick={() => openFile({ host, workspaceId }, path)}
              >
                {path}
              </Button>
            ),
          )}
        </div>
      )}
    </>
  );
}
