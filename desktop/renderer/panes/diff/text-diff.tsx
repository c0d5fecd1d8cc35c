import { structuredPatch } from "diff";
import { Fragment, useMemo, useState } from "react";
import { Button } from "../../ui/button.tsx";
import { countOf } from "../../ui/format.ts";
import { DiffCounts, DiffLine, type HunkLines } from "./diff-line.tsx";

const LINES_AT_FIRST = 80;
const LINES_A_STEP = 1000;
/** Past this many changed lines it is shown as all out and all in, as finding the shortest takes too long. */
const MAX_EDIT_LENGTH = 500;

/** The differences between two texts, in the flow of a page. `before` is null for a new file. */
export function TextDiff({ path, before, after }: { path: string; before: string | null; after: string }) {
  const hunks = useMemo(() => hunksOf(before ?? "", after), [before, after]);
  const [limit, setLimit] = useState(LINES_AT_FIRST);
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
        <Button variant="ghost" className="compact" onClick={() => setLimit(limit + LINES_A_STEP)}>
          Show more: {countOf(lines.length - limit, "line")} left
        </Button>
      )}
    </div>
  );
}

function hunksOf(before: string, after: string): readonly HunkLines[] {
  const patch = structuredPatch("", "", before, after, "", "", { context: 3, maxEditLength: MAX_EDIT_LENGTH });
  // Agents often give only the part that changes, which ends without a line feed.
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
