import { hash } from "node:crypto";
import { type FileDiff, type Hunk, MAX_FILE_DIFF_BYTES } from "#protocol/contract/git.ts";

/** Patches are held as Latin-1, one character for each byte, so that any file's bytes go back to Git unchanged. */
export interface FilePatch extends FileDiff {
  /** A patch with only this hunk, positioned by the line numbers of the old side or the new. */
  patchOf(hunk: Hunk, side: "oldStart" | "newStart"): Buffer;
}

const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r" };

/** `anchor` is the side whose line numbers go into each hunk's id. */
export function parsePatch(printed: Buffer, anchor: "oldStart" | "newStart"): FilePatch[] {
  const files: FilePatch[] = [];
  // Not `^` with the m flag, which also matches after a carriage return inside a line.
  for (const section of `\n${printed.toString("latin1")}`.split("\ndiff --git ").slice(1)) {
    const file = parseFile(section, anchor);
    const previous = files.at(-1);
    // A file that became a link, or the reverse, is printed as a deletion and then an addition.
    if (previous?.path === file.path) {
      files[files.length - 1] = { ...file, change: "type-changed", hunks: [...previous.hunks, ...file.hunks] };
    } else files.push(file);
  }
  return files;
}

function parseFile(section: string, anchor: "oldStart" | "newStart"): FilePatch {
  const [head = "", ...bodies] = section.split(/\n(?=@@ )/);
  const [names = "", ...headers] = head.split("\n");
  const header = (name: string): string | undefined =>
    headers.find((line) => line.startsWith(`${name} `))?.slice(name.length + 1);
  const [from, to] = [header("rename from"), header("rename to")];
  const [oldMode, newMode] = [header("old mode"), header("new mode")];
  const isTooLarge = section.length > MAX_FILE_DIFF_BYTES;
  const texts = new Map<Hunk, string[]>();
  for (const body of isTooLarge ? [] : bodies) {
    const [line = "", ...rest] = body.split("\n");
    const lines = rest.filter((text) => /^[ +\\-]/.test(text));
    const [, oldStart, newStart] = /^@@ -(\d+)\S* \+(\d+)/.exec(line) ?? [];
    const starts = { oldStart: Number(oldStart), newStart: Number(newStart) };
    const id = hash("sha256", [starts[anchor], ...lines].join("\n")).slice(0, 12);
    texts.set({ id, header: decode(line), ...starts, lines: lines.map(decode) }, [line, ...lines]);
  }
  return {
    // Unless the file was renamed, the first line names it twice, at equal length.
    path: to ? unquote(to) : unquote(names.slice(0, (names.length - 1) / 2)).slice("a/".length),
    from: from && unquote(from),
    change: to ? "renamed" : header("new file") ? "added" : header("deleted file") ? "deleted" : "modified",
    modes: oldMode && newMode ? { old: oldMode, new: newMode } : undefined,
    withheld: header("Binary files") ? "binary" : isTooLarge ? "too-large" : undefined,
    hunks: [...texts.keys()],
    patchOf(hunk, side) {
      const [line = "", ...lines] = texts.get(hunk) ?? [];
      // Git looks for a hunk from its new line number on. Without its neighbours that number is off, and in
      // repetitive text Git would change the wrong place.
      const placed = texts.size > 1 ? line.replace(/^@@ -\d+(\S*) \+\d+/, `@@ -${hunk[side]}$1 +${hunk[side]}`) : line;
      const name = header("+++");
      return Buffer.from([`--- ${name}`, `+++ ${name}`, placed, ...lines, ""].join("\n"), "latin1");
    },
  };
}

function decode(latin1: string): string {
  return Buffer.from(latin1, "latin1").toString();
}

/** Git quotes an unusual name as C does. */
function unquote(name: string): string {
  if (!name.startsWith('"')) return decode(name);
  const unescape = (_match: string, code: string): string =>
    code.length === 3 ? String.fromCodePoint(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code);
  return decode(name.slice(1, -1).replaceAll(/\\([0-7]{3}|.)/g, unescape));
}
