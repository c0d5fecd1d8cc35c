import { structuredPatch } from "diff";
import { Fragment, useMemo, useState } from "react";
import { Button } from "../../ui/button.tsx";
import { countOf } from "../../ui/format.ts";
import { DiffCounts, DiffLine, type HunkLines } from "./diff-line.tsx";

const INITIAL_LINES = 80;
const LINES_PER_STEP = 1000;
/**
 * Beyond this many changed lines a minimal diff takes too long, so all old lines are shown as removed and all new ones
 * as added.
 */
const MAX_EDIT_LENGTH = 500;

/** An inline diff of two texts, with no scrolling of its own. `before` is null for a new file. */
export function TextDiff({ path, before, after }: { path: string; before: string | null; after: string }) {
  const hunks = useMemo(() => hunksOf(before ?? "", after), [before, after]);
  const [limit, setLimit] = useState(INITIAL_LINES);
  const lines = hunks.flatMap((hunk) => hunk.lines.map((_, index) => ({ hunk, index })));
  return (
    <div className="text-diff">
      <div className="row text-diff-title">
        <span className="grow">{path}</span>
        {before === null && <span className="faint">New file</span>}
        {lines.length === 0 && before !== null && <span className="faint">No change</span>}
        <DiffCounts hunks={hunks} />
      </div>
      {lines.slice(0, limit).map(({ hunk, index }, at) => (
        <Fragment key={at}>
          {at > 0 && index === 0 && <hr />}
          <DiffLine {...{ path, hunk, index }} />
        </Fragment>
      ))}
      {lines.length > limit && (
        <Button variant="ghost" className="compact" onClick={() => setLimit(limit + LINES_PER_STEP)}>
          Show more: {countOf(lines.length - limit, "line")} left
        </Button>
      )}
    </div>
  );
}

function hunksOf(before: string, after: string): readonly HunkLines[] {
  const patch = structuredPatch("", "", before, after, "", "", { context: 3, maxEditLength: MAX_EDIT_LENGTH });
  // Hide "No newline at end of file": agents often send only the changed fragment, which has no final newline.
  if (patch) return patch.hunks.map((hunk) => ({ ...hunk, lines: hunk.lines.filter(([sign]) => sign !== "\\") }));
  const signed = (sign: string, text: string) =>
    text
      ? text
          .replace(/\n$/, "")
          .split("\n")
          .map((line) => sign + line)
      : [];
  return [{ oldStart: 1, newStart: 1, lines: [...signed("-", before), ...signed("+", after)] }];
}
