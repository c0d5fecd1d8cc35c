import { structuredPatch } from "diff";
import type {
  Answer,
  BodyOf,
  ItemBody,
  TimelineEvent,
  TimelineItem,
  Tool,
  ToolContent,
} from "#protocol/agents/items.ts";

const OUTPUT_LINES = 20;
/** With more changed lines than this, finding the shortest diff is too slow, so the whole text is shown as replaced. */
const MAX_EDIT_LENGTH = 2_000;
const ENDINGS = {
  end_turn: "done",
  max_tokens: "stopped: the model's answer reached its limit",
  max_turn_requests: "stopped: the turn reached its limit of requests",
  refusal: "stopped: the model refused",
  cancelled: "cancelled",
  failed: "failed",
  unsent: "not sent",
};

/** Turns a timeline into text that is only ever appended to. It accepts both finished items and live events. */
export class TimelineText {
  /** The text last written for each item that may still change. */
  readonly #written = new Map<number, string>();
  readonly #shownDiffs = new Set<string>();
  #isMidLine = false;

  of(event: TimelineEvent): string {
    if (!("body" in event)) return this.#stream(event.text);
    const { id, body } = event;
    if (body.kind === "message") return this.endLine() + this.#stream(body.text);
    if (body.kind === "thought") return this.endLine() + this.#stream(`[thinking] ${body.text}`);
    const lines = this.#lines(id, body);
    return lines.length > 0 ? `${this.endLine()}${lines.join("\n")}\n` : "";
  }

  endLine(): string {
    return this.#isMidLine ? this.#stream("\n") : "";
  }

  #stream(text: string): string {
    if (text) this.#isMidLine = !text.endsWith("\n");
    return text;
  }

  #lines(id: number, body: ItemBody): string[] {
    const before = this.#written.get(id);
    switch (body.kind) {
      case "prompt":
        return [
          ...body.text.split("\n"),
          ...body.files.map((file) => `@${file}`),
          ...body.images.map(() => "[image]"),
        ].map((line) => `> ${line}`);
      case "tool":
        this.#written.set(id, body.status);
        return body.status === before ? [] : this.#tool(body);
      case "approval":
      case "question": {
        this.#written.set(id, "asked");
        const asked = before ? [] : this.#request(id, body);
        return body.answer ? [...asked, describeAnswer(body.answer)] : asked;
      }
      case "plan":
        return [
          "[plan]",
          ...body.entries.map(
            ({ text, status }) => `  [${{ pending: " ", in_progress: ">", completed: "x" }[status]}] ${text}`,
          ),
        ];
      case "notice":
        return [`[${body.level}] ${body.text}`, ...indent(body.detail)];
      case "end": {
        const { reason, problem } = body;
        this.#shownDiffs.clear();
        return [`[${ENDINGS[reason]}]${problem ? ` ${problem.message}` : ""}`, ...indent(problem?.detail)];
      }
      default:
        return [`[${body.kind}]`];
    }
  }

  #tool(tool: Tool): string[] {
    if (tool.status === "pending") return [];
    const heading = `[${tool.action}] ${tool.title} (${tool.status.replace("_", " ")})`;
    const isNew = (part: ToolContent): boolean => part.type !== "diff" || !this.#shownDiffs.has(JSON.stringify(part));
    return tool.status === "in_progress"
      ? [heading]
      : [heading, ...tool.content.filter(isNew).flatMap((part) => contentLines(part, OUTPUT_LINES))];
  }

  /** Shows a request in full, because the user approves or rejects it based on this text. */
  #request(id: number, body: BodyOf<"approval" | "question">): string[] {
    if (body.kind === "question") {
      const fields = body.fields.map(
        ({ name, type, choices }) => `  ${name}: ${choices?.map(({ value }) => value).join(" | ") ?? type}`,
      );
      return [`[question ${id}] ${body.text}`, ...indent(body.url), ...fields];
    }
    const { title, action, input, paths, content } = body.tool;
    const diffs = content.filter((part) => part.type === "diff");
    for (const diff of diffs) this.#shownDiffs.add(JSON.stringify(diff));
    return [
      `[approval ${id}] ${title}`,
      ...indent(body.reason),
      ...paths.filter((path) => !diffs.some((diff) => diff.path === path)).flatMap(indent),
      // For an edit, the diff already shows the arguments. For a command it does not, so they are printed too.
      ...(diffs.length > 0 && action !== "execute" ? [] : indent(input)),
      ...content.flatMap((part) => contentLines(part)),
    ];
  }
}

/**
 * Moves each tool call after its approval. The call is stored before the approval, but holds the result, which came
 * afterwards.
 */
export function inReadingOrder(items: readonly TimelineItem[]): TimelineItem[] {
  const sortKey = ({ id, body }: TimelineItem): number =>
    body.kind === "approval" && body.toolItem ? body.toolItem - 0.5 : id;
  return items.toSorted((a, b) => sortKey(a) - sortKey(b));
}

function describeAnswer({ outcome, by }: Answer): string {
  return outcome === "withdrawn" ? "[withdrawn]" : `[${outcome} by ${by?.name ?? "the workspace's policy"}]`;
}

function contentLines(part: ToolContent, limit = Number.POSITIVE_INFINITY): string[] {
  if (part.type === "diff") return diffLines(part).map((line) => `  ${line}`);
  const lines = indent(part.type === "text" ? part.text : "[image]");
  return lines.length > limit ? [`  (${lines.length - limit} earlier lines)`, ...lines.slice(-limit)] : lines;
}

function diffLines({ path, before, after }: Extract<ToolContent, { type: "diff" }>): string[] {
  const patch = structuredPatch(path, path, before ?? "", after, "", "", {
    context: 2,
    maxEditLength: MAX_EDIT_LENGTH,
  });
  const marked = (mark: string, text: string | null): string[] =>
    text
      ? text
          .replace(/\n$/, "")
          .split("\n")
          .map((line) => mark + line)
      : [];
  const lines = patch?.hunks.flatMap(({ newStart, lines }) => [`@@ ${newStart}`, ...lines]) ?? [
    ...marked("-", before),
    ...marked("+", after),
  ];
  return [`${path}${before === null ? " (new)" : ""}`, ...lines.filter((line) => !line.startsWith("\\"))];
}

function indent(text: string | null | undefined): string[] {
  return text?.trim()
    ? text
        .trimEnd()
        .split("\n")
        .map((line) => `  ${line}`)
    : [];
}
