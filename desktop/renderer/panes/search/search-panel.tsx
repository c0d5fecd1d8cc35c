import "./search.css";
import { CaseSensitive, EyeOff, ListFilter, Regex, Search, WholeWord } from "lucide-react";
import { useEffect, useMemo, useRef, useState } from "react";
import type { SearchMatch } from "#protocol/contract/files.ts";
import { messagesOf } from "#protocol/wire/stream.ts";
import { useOnline } from "../../bridge/app-state.ts";
import { useAttachment } from "../../bridge/use-attachment.ts";
import { IconButton } from "../../ui/button.tsx";
import { Input } from "../../ui/form.tsx";
import { countOf } from "../../ui/format.ts";
import { Badge, Empty, Pending } from "../../ui/states.tsx";
import type { WorkspaceRef } from "../../workbench/extension.ts";
import { Chevron, OfflineNote, PathLabel } from "../common/labels.tsx";
import { usePanelFocus } from "../common/panel-focus.ts";
import { nameOf } from "../common/paths.ts";
import { type Row, RowList, type RowListHandle } from "../common/row-list.tsx";
import { openFile } from "../editor/open-file.ts";

const TYPING_PAUSE_MS = 150;
/** Characters shown before a line's first match, so that the match is in view in a narrow panel. */
const CONTEXT_CHARACTERS = 14;
const SWITCHES = [
  { name: "matchCase", label: "Match case", icon: CaseSensitive },
  { name: "word", label: "Whole words", icon: WholeWord },
  { name: "regex", label: "Regular expression", icon: Regex },
  { name: "ignored", label: "Include ignored files", icon: EyeOff },
  { name: "filters", label: "Only some files", icon: ListFilter },
] as const;
const EMPTY_FORM = {
  pattern: "",
  globs: "",
  matchCase: false,
  word: false,
  regex: false,
  ignored: false,
  filters: false,
};

type Form = typeof EMPTY_FORM;
type ResultRow = Row & { readonly path: string; readonly count?: number; readonly match?: SearchMatch };

export default function SearchPanel({ workspaceRef, visible }: { workspaceRef: WorkspaceRef; visible: boolean }) {
  const online = useOnline(workspaceRef.host);
  const [form, setForm] = useState(EMPTY_FORM);
  const [folded, setFolded] = useState<ReadonlySet<string>>(new Set());
  const input = useRef<HTMLInputElement>(null);
  const list = useRef<RowListHandle>(null);
  const { result, isCurrent, error, reload } = useSearch(workspaceRef, form);
  const byFile = useMemo(() => Map.groupBy(result?.matches ?? [], ({ path }) => path), [result]);
  const rows = useMemo(() => rowsOf(byFile, folded), [byFile, folded]);
  usePanelFocus("search", visible, () => {
    input.current?.focus();
    input.current?.select();
  });

  const open = ({ path, match }: ResultRow, keepFocus: boolean) => {
    if (!match) return setFolded(folded.symmetricDifference(new Set([path])));
    const [from = 0, to = 0] = match.ranges[0] ?? [];
    openFile(workspaceRef, path, {
      keepFocus,
      at: { line: match.line, column: match.offset + from, length: to - from },
    });
  };
  const body = () => {
    if (!form.pattern)
      return (
        <Empty icon={Search} title="Find in files">
          Searches the text of this workspace's files, on the host.
        </Empty>
      );
    if (error || !result || (rows.length === 0 && !(isCurrent && result.done)))
      return <Pending {...{ online, error, reload }} />;
    if (rows.length === 0)
      return <Empty title="No matches">{!form.ignored && "Files that Git ignores were left out."}</Empty>;
    const counts = `${countOf(result.matches.length, "line")} in ${countOf(byFile.size, "file")}`;
    return (
      <>
        <p className="pane-note" role="status">
          {isCurrent ? `${result.truncated ? "The first " : ""}${counts}${result.done ? "" : "…"}` : "Searching…"}
        </p>
        <RowList ref={list} label="Matches" className="matches" rows={rows} renderRow={renderRow} onOpen={open} />
        <OfflineNote online={online} />
      </>
    );
  };
  return (
    <div className="column fill">
      <search className="pane-form">
        <Input
          ref={input}
          aria-label="Find in files"
          placeholder="Find in files"
          value={form.pattern}
          onChange={({ target }) => setForm({ ...form, pattern: target.value })}
          onKeyDown={(event) => {
            if (event.key === "Enter") reload();
            if (event.key !== "ArrowDown") return;
            event.preventDefault();
            list.current?.focus();
          }}
        />
        {form.filters && (
          <Input
            aria-label="Files to search"
            placeholder="src/**, !*.test.ts"
            value={form.globs}
            onChange={({ target }) => setForm({ ...form, globs: target.value })}
          />
        )}
        <div className="row search-switches">
          {SWITCHES.map(({ name, label, icon }) => (
            <IconButton
              key={name}
              {...{ label, icon }}
              aria-pressed={form[name]}
              onClick={() => setForm({ ...form, [name]: !form[name] })}
            />
          ))}
        </div>
      </search>
      {body()}
    </div>
  );
}

/** Searches once typing pauses. During a search the previous matches stay, and `isCurrent` is false. */
function useSearch({ host, workspaceId: workspace }: WorkspaceRef, typed: Form) {
  const [form, setForm] = useState(typed);
  const [result, setResult] = useState<{ form: Form; matches: SearchMatch[]; done?: boolean; truncated?: boolean }>();
  useEffect(() => {
    const timer = setTimeout(setForm, TYPING_PAUSE_MS, typed);
    return () => clearTimeout(timer);
  }, [typed]);
  const { pattern, regex, word, ignored } = form;
  if (!pattern && result) setResult(undefined);
  // A comma inside braces, as in `*.{js,ts}`, is part of its glob.
  const globs = (form.filters ? form.globs : "").split(/,(?![^{]*})/).flatMap((glob) => glob.trim() || []);
  const query = { workspace, pattern, regex, word, ignored, globs };
  const { error, reload } = useAttachment(
    host,
    "file.search",
    pattern ? JSON.stringify(form) : undefined,
    () => ({ ...query, case: form.matchCase ? ("sensitive" as const) : ("insensitive" as const) }),
    async (stream) => {
      const matches: SearchMatch[] = [];
      for await (const message of messagesOf(stream)) {
        if (message.type === "matches") matches.push(...message.matches);
        setResult({
          form,
          matches: [...matches],
          ...(message.type === "done" && { done: true, truncated: message.truncated }),
        });
      }
    },
  );
  return { result, isCurrent: JSON.stringify(result?.form) === JSON.stringify(typed), error, reload };
}

function rowsOf(byFile: ReadonlyMap<string, readonly SearchMatch[]>, folded: ReadonlySet<string>): ResultRow[] {
  return [...byFile]
    .sort(([one], [other]) => one.localeCompare(other))
    .flatMap(([path, matches]) => [
      { key: path, name: nameOf(path), depth: 0, expanded: !folded.has(path), path, count: matches.length },
      ...(folded.has(path) ? [] : matches).map((match) => ({
        key: `${path}\0${match.line}`,
        name: "",
        depth: 1,
        path,
        match,
      })),
    ]);
}

function renderRow({ path, expanded, count, match }: ResultRow) {
  if (!match)
    return (
      <>
        <Chevron expanded={expanded} />
        <PathLabel path={path} />
        <Badge>{count}</Badge>
      </>
    );
  const { text, ranges, line } = match;
  const first = ranges[0]?.[0] ?? 0;
  const lead = text.slice(0, first).trimStart();
  return (
    <>
      <span className="match-line">{line}</span>
      <span className="grow truncate">
        {lead.length > CONTEXT_CHARACTERS ? `…${lead.slice(-CONTEXT_CHARACTERS)}` : lead}
        {ranges.map(([from, to], index) => (
          <span key={from}>
            <mark>{text.slice(from, to)}</mark>
            {text.slice(to, ranges[index + 1]?.[0])}
          </span>
        ))}
        {ranges.length === 0 && text}
      </span>
    </>
  );
}
