import type { SearchMatch, SearchQuery } from "#protocol/contract/files.ts";
import type { RemoteApi } from "#protocol/contract.ts";
import type { CalleeStream } from "#protocol/wire/api.ts";
import type { Layout } from "../../../host/layout.ts";
import { ripgrep } from "./ripgrep.ts";

const MAX_TEXT_LENGTH = 500;
const LEAD_LENGTH = 100;
/** The longest record that is parsed whole. Parsing more at once would delay keystrokes. */
const MAX_RECORD_LENGTH = 2 * 1024 * 1024;
/** ripgrep prints file by file. Sending a message for each file would take CPU time away from the search. */
const GATHER_MS = 30;

/** ripgrep gives base64 where the bytes are not UTF-8. */
type Data = { text: string } | { bytes: string };

interface MatchRecord {
  data: { path: Data; lines: Data; line_number: number; submatches: { start: number; end: number }[] };
}

export async function searchFiles(
  layout: Layout,
  root: string,
  query: SearchQuery,
  stream: CalleeStream<RemoteApi, "file.search">,
): Promise<void> {
  const args = [
    "--json",
    "--crlf",
    { smart: "--smart-case", sensitive: "--case-sensitive", insensitive: "--ignore-case" }[query.case],
    ...(query.regex ? [] : ["--fixed-strings"]),
    ...(query.word ? ["--word-regexp"] : []),
    ...(query.ignored ? ["--no-ignore"] : []),
    ...query.globs.map((glob) => `--glob=${glob}`),
    "--regexp",
    query.pattern,
  ];
  let room = query.limit;
  let pending = "";
  for await (const output of ripgrep(layout, root, args, { signal: stream.signal, gatherMs: GATHER_MS })) {
    const records = output.split("\n");
    records[0] = pending + records[0];
    pending = shorten(records.pop() ?? "");
    const found = records.filter((record) => record.startsWith('{"type":"match"'));
    const matches = found.slice(0, room).map(toMatch);
    if (matches.length > 0) await stream.send({ type: "matches", matches });
    room -= found.length;
    if (room < 0) break;
  }
  await stream.send({ type: "done", truncated: room < 0 });
}

/** Marks where a record was shortened. Valid JSON never contains an unescaped NUL. */
const CUT = "\0";

/**
 * Shortens the JSON record of a huge line. It keeps the path, which comes first, and the line number, wherever that
 * appears.
 */
function shorten(record: string): string {
  if (record.length <= MAX_RECORD_LENGTH) return record;
  const lineNumber = /"line_number":\d+,/.exec(record)?.[0] ?? "";
  return `${record.slice(0, record.indexOf(',"lines":'))},"lines":${CUT}${lineNumber}${record.slice(-64)}`;
}

function toMatch(record: string): SearchMatch {
  const cut = record.indexOf(CUT);
  const lineNumber = cut < 0 ? "" : /"line_number":\d+,/.exec(record)?.[0];
  const whole = cut < 0 ? record : `${record.slice(0, cut)}{"text":""},${lineNumber}"submatches":[]}}`;
  const { data } = JSON.parse(whole) as MatchRecord;
  const bytes = bytesOf(data.lines);
  const line = bytes.toString().replace(/\r?\n$/, "");
  const indexAt = (offset: number): number => bytes.toString("utf8", 0, offset).length;

  const first = indexAt(data.submatches[0]?.start ?? 0);
  const offset = line.length > MAX_TEXT_LENGTH ? Math.max(0, first - LEAD_LENGTH) : 0;
  const text = line.slice(offset, offset + MAX_TEXT_LENGTH).toWellFormed();
  const ranges: [number, number][] = [];
  let position = { byte: data.submatches[0]?.start ?? 0, index: first - offset };
  const advance = (byte: number): number => {
    position = { byte, index: position.index + bytes.toString("utf8", position.byte, byte).length };
    return position.index;
  };
  for (const { start, end } of data.submatches) {
    if (advance(start) > text.length) break;
    ranges.push([position.index, Math.min(advance(end), text.length)]);
  }
  return { path: bytesOf(data.path).toString().slice("./".length), line: data.line_number, text, offset, ranges };
}

function bytesOf(data: Data): Buffer {
  return "text" in data ? Buffer.from(data.text) : Buffer.from(data.bytes, "base64");
}
