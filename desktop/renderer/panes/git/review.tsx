import "./git.css";
import { useVirtualizer } from "@tanstack/react-virtual";
import { FileText } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import type { FileDiff, Hunk } from "#protocol/contract/git.ts";
import { IconButton } from "../../ui/button.tsx";
import type { TabProps } from "../../workbench/extension.ts";
import { useTabFocus } from "../../workbench/use-tab-focus.ts";
import { Chevron, PathLabel } from "../common/labels.tsx";
import { DiffCounts, DiffLine } from "../diff/diff-line.tsx";
import { openFile } from "../editor/open-file.ts";
import { ChangeMark } from "./change-mark.tsx";

const WITHHELD = { binary: "A binary file.", "too-large": "Too large to show. See it in a terminal." };
/**
 * Row heights in pixels, which must match the style sheets. A wrong estimate shifts all later rows once it is measured.
 */
const HEIGHTS = { file: 36, note: 29, hunk: 30, line: 20 };

type ReviewRow = { readonly file: FileDiff } & (
  | { readonly type: "file" }
  | { readonly type: "note"; readonly text: string }
  | { readonly type: "hunk"; readonly hunk: Hunk }
  | { readonly type: "line"; readonly hunk: Hunk; readonly index: number }
);

interface ReviewProps extends TabProps {
  files: readonly FileDiff[];
  truncated: boolean;
  fileActions?: (file: FileDiff) => ReactNode;
  hunkActions?: (file: FileDiff, hunk: Hunk) => ReactNode;
}

/** The diffs of any number of files, as one page. */
export function Review(props: ReviewProps) {
  const { workspaceRef, files, truncated, fileActions, hunkActions } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const [folded, setFolded] = useState<ReadonlySet<string>>(new Set());
  const rows = useMemo(() => files.flatMap((file) => rowsOf(file, folded.has(file.path))), [files, folded]);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => HEIGHTS[rows[index]?.type ?? "line"],
    overscan: 20,
  });
  useTabFocus(props, () => scroller.current?.focus());
  // Staging a hunk removes the focused button, so move the focus to the list rather than lose it.
  const lastClicked = useRef<EventTarget>(undefined);
  useEffect(() => {
    if (lastClicked.current instanceof Node && !lastClicked.current.isConnected) {
      if (document.activeElement === document.body) scroller.current?.focus({ preventScroll: true });
      lastClicked.current = undefined;
    }
  }, [files]);

  const render = (row: ReviewRow) => {
    const { file } = row;
    if (row.type === "line") return <DiffLine path={file.path} hunk={row.hunk} index={row.index} />;
    if (row.type === "note") return <p className="pane-note">{row.text}</p>;
    if (row.type === "hunk")
      return (
        <div className="row review-hunk" role="group" aria-label={`Hunk at line ${row.hunk.newStart} of ${file.path}`}>
          <span className="grow truncate mono faint">{row.hunk.header}</span>
          {hunkActions?.(file, row.hunk)}
        </div>
      );
    const at = { line: file.hunks[0]?.newStart ?? 1 };
    return (
      <div className="row review-file" role="group" aria-label={file.path}>
        <button
          type="button"
          className="row grow"
          aria-expanded={!folded.has(file.path)}
          onClick={() => setFolded(folded.symmetricDifference(new Set([file.path])))}
        >
          <Chevron expanded={!folded.has(file.path)} />
          <ChangeMark change={file.change} />
          <PathLabel path={file.path} />
          <DiffCounts hunks={file.hunks} />
        </button>
        {file.change !== "deleted" && (
          <IconButton icon={FileText} label="Open file" onClick={() => openFile(workspaceRef, file.path, { at })} />
        )}
        {fileActions?.(file)}
      </div>
    );
  };
  return (
    <>
      <div
        ref={scroller}
        className="grow virtual-list measured-list review"
        role="group"
        aria-label="Diff"
        onClick={({ target }) => {
          lastClicked.current = target;
        }}
        tabIndex={0}
      >
        <div style={{ height: virtualizer.getTotalSize() }}>
          {virtualizer.getVirtualItems().map(({ index, start }) => (
            <div key={index} ref={virtualizer.measureElement} data-index={index} style={{ translate: `0 ${start}px` }}>
              {rows[index] && render(rows[index])}
            </div>
          ))}
        </div>
      </div>
      {truncated && <p className="pane-note">There is more than one page can show. Open files from the Git panel.</p>}
    </>
  );
}

function rowsOf(file: FileDiff, isFolded: boolean): ReviewRow[] {
  if (isFolded) return [{ type: "file", file }];
  const notes = [
    file.from && `From ${file.from}.`,
    file.modes && `Mode ${file.modes.old} became ${file.modes.new}.`,
    file.withheld && WITHHELD[file.withheld],
  ].filter(Boolean);
  const text = notes.join(" ") || (file.hunks.length === 0 && "No lines to show.");
  return [
    { type: "file", file },
    ...(text ? [{ type: "note", file, text } as const] : []),
    ...file.hunks.flatMap((hunk): ReviewRow[] => [
      { type: "hunk", file, hunk },
      ...hunk.lines.map((_, index) => ({ type: "line", file, hunk, index }) as const),
    ]),
  ];
}
