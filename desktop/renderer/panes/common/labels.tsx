import "./common.css";
import { ChevronDown, ChevronRight } from "lucide-react";
import { folderOf, nameOf } from "./paths.ts";

/** Shows a file's name, followed by its folder in fainter text. */
export function PathLabel({ path }: { path: string }) {
  return (
    <span className="grow truncate" title={path}>
      <span className="path-name">{nameOf(path)}</span> <span className="faint small">{folderOf(path)}</span>
    </span>
  );
}

export function Chevron({ expanded }: { expanded: boolean | undefined }) {
  return expanded ? <ChevronDown /> : <ChevronRight />;
}

/** Says that what is shown may be out of date. */
export function OfflineNote({ online }: { online: boolean }) {
  return (
    !online && (
      <p className="pane-note" role="status">
        Not connected. Showing the last known state.
      </p>
    )
  );
}
