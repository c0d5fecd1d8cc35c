import type { ContentBlock, ToolCallContent, ToolCallUpdate } from "@agentclientprotocol/sdk";
import type { Tool, ToolContent } from "#protocol/agents/items.ts";

const MAX_OUTPUT_CHARACTERS = 64_000;
/** Each update stores the whole tool again, so one that still runs shows only the end of its output. */
const MAX_RUNNING_OUTPUT_CHARACTERS = 4_000;
/** The limit on all the diffs of one tool call together. */
const MAX_DIFF_CHARACTERS = 1_000_000;
const MAX_CONTENT_PARTS = 100;
/** Arguments that name a file. Not every agent repeats them among a tool's locations. */
const PATH_ARGUMENT = /path(s)?$|^(source|destination)$/i;
const MAX_ARGUMENT_DEPTH = 4;
const TOO_LARGE = " is too large to show.";

/** Returns an id for an image, or undefined for one that cannot be shown. */
export type KeepImage = (image: { mimeType: string; data: string }) => string | undefined;

export const NEW_TOOL: Tool = {
  title: "Tool",
  action: "other",
  status: "pending",
  paths: [],
  input: null,
  content: [],
};

/** Merges an update into what is known of a tool call. */
export function mergeTool(tool: Tool, update: ToolCallUpdate, keepImage: KeepImage): Tool {
  const given = update.content?.slice(0, MAX_CONTENT_PARTS).flatMap((part) => toContent(part, keepImage));
  const diffs = tool.content.filter(isChange);
  // Some agents replace a diff with a line such as "File written".
  let content = given?.length ? [...(given.some(({ type }) => type === "diff") ? [] : diffs), ...given] : tool.content;
  const streamed = terminalOutput(update._meta);
  const last = content.at(-1);
  if (streamed && last?.type === "text")
    content = content.with(-1, { type: "text", text: (last.text + streamed).slice(-MAX_OUTPUT_CHARACTERS) });
  else if (streamed) content = [...content, { type: "text", text: streamed }];
  else if (content.length === 0 && update.rawOutput != null)
    content = [{ type: "text", text: asText(update.rawOutput) }];
  const paths = [
    ...(update.locations ?? []).map(({ path }) => path),
    ...(update.content ?? []).flatMap((part) => (part.type === "diff" ? [part.path] : [])),
    ...pathArguments(update.rawInput),
  ];
  // An agent may call a command a read or a search, going by how it looks.
  const { command, cmd } = fieldsOf(update.rawInput);
  const isCommand = tool.action === "execute" || (command ?? cmd) !== undefined;
  return {
    title: update.title ?? tool.title,
    action: isCommand ? "execute" : (update.kind ?? tool.action),
    status: update.status ?? tool.status,
    paths: [...new Set([...tool.paths, ...paths])],
    input: update.rawInput == null ? tool.input : describeInput(update.rawInput),
    content,
  };
}

/** A tool as the timeline holds it: within bounds, and saying where something was left out. */
export function boundedTool(tool: Tool): Tool {
  const textRoom = tool.status === "in_progress" ? MAX_RUNNING_OUTPUT_CHARACTERS : MAX_OUTPUT_CHARACTERS;
  const content = boundedContent(tool, textRoom);
  const paths = tool.paths.slice(0, 200).map((path) => clip(path, 1000));
  return { ...tool, title: clip(tool.title, 2000), input: tool.input && clip(tool.input), paths, content };
}

/** A tool call cut down to what a timeline can show. Its paths are not cut, since the policy checks them. */
export function rememberedTool(tool: Tool): { tool: Tool; characters: number } {
  // A slice of a string keeps the whole string alive, and a copy does not.
  const text = JSON.stringify({ ...tool, content: boundedContent(tool, MAX_OUTPUT_CHARACTERS) });
  return { tool: JSON.parse(text) as Tool, characters: text.length };
}

function isChange(part: ToolContent): boolean {
  return part.type === "diff" || (part.type === "text" && part.text.endsWith(TOO_LARGE));
}

function boundedContent(tool: Tool, textRoom: number): ToolContent[] {
  const limit = Math.ceil(textRoom / tool.content.filter(({ type }) => type === "text").length);
  let diffRoom = MAX_DIFF_CHARACTERS;
  return tool.content.map((part): ToolContent => {
    if (part.type === "text" && part.text.length > limit) return { type: "text", text: `…${part.text.slice(-limit)}` };
    if (part.type !== "diff") return part;
    diffRoom -= (part.before?.length ?? 0) + part.after.length;
    return diffRoom >= 0 ? part : { type: "text", text: `The change to ${clip(part.path, 1000)}${TOO_LARGE}` };
  });
}

export function clip(text: string, limit = MAX_OUTPUT_CHARACTERS): string {
  return text.length > limit
    ? `${text.slice(0, limit).toWellFormed()}… (${text.length - limit} more characters)`
    : text;
}

export function blockText(block: ContentBlock): string {
  if (block.type === "text") return block.text;
  if (block.type === "resource_link") return block.uri;
  if (block.type === "resource") return "text" in block.resource ? block.resource.text : block.resource.uri;
  return `[${block.mimeType}]`;
}

function toContent(part: ToolCallContent, keepImage: KeepImage): ToolContent[] {
  if (part.type === "diff")
    return [{ type: "diff", path: part.path, before: part.oldText ?? null, after: part.newText }];
  if (part.type !== "content") return [];
  const image = part.content.type === "image" ? keepImage(part.content) : undefined;
  return [image ? { type: "image", image } : { type: "text", text: blockText(part.content) }];
}

/** The adapters for Codex and Pi stream a command's output in this extension. */
function terminalOutput(meta: ToolCallUpdate["_meta"]): string {
  const { data } = fieldsOf(meta?.terminal_output_delta ?? meta?.terminal_output);
  return typeof data === "string" ? data : "";
}

function pathArguments(input: unknown, depth = MAX_ARGUMENT_DEPTH, isPath = false): string[] {
  if (typeof input === "string") return isPath && input ? [input] : [];
  return Object.entries(depth > 0 ? fieldsOf(input) : {}).flatMap(([name, value]) =>
    pathArguments(value, depth - 1, Array.isArray(input) ? isPath : PATH_ARGUMENT.test(name)),
  );
}

function describeInput(input: unknown): string | null {
  const { command } = fieldsOf(input);
  const text = typeof command === "string" ? command : asText(input);
  return text === "{}" ? null : text;
}

function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value, null, 2);
}

export function fieldsOf(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};
}
