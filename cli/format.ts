import { InvalidArgumentError } from "@commander-js/extra-typings";

type Cell = string | number | null | undefined;

/** Formats rows as aligned columns under their headings. With no rows, returns `whenEmpty`. */
export function table(headings: readonly string[], rows: readonly (readonly Cell[])[], whenEmpty = ""): string {
  if (rows.length === 0) return whenEmpty;
  const lines = [headings, ...rows].map((row) => row.map((cell) => String(cell ?? "").replace(/[\n\t]/g, " ")));
  const widths = headings.map((_, column) =>
    lines.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  return lines
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

/** Formats the time since a moment, as in `3d` or `12m`. */
export function age(since: number): string {
  const seconds = Math.max(0, (Date.now() - since) / 1000);
  const units = [
    ["d", 86_400],
    ["h", 3_600],
    ["m", 60],
  ] as const;
  const [unit, size] = units.find(([, length]) => seconds >= length) ?? ["s", 1];
  return `${Math.floor(seconds / size)}${unit}`;
}

/** Parses an argument as a whole number within these bounds. */
export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Expected a whole number from ${least} to ${most}.`);
  };
}

/** Quotes a name that has a line break or another control character, so that it stays on one line. */
export function oneLine(name: string): string {
  return /\p{Cc}/u.test(name) ? JSON.stringify(name) : name;
}

/** Parses an option that may be given several times. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
