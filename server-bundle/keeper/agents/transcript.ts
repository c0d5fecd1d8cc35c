import { hash } from "node:crypto";
import type { ContentChunk, SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk";
import { type BodyOf, Image, type ItemBody, type Tool } from "#protocol/agents/items.ts";
import type { EventLog } from "./event-log.ts";
import { RememberedTools } from "./remembered-tools.ts";
import type { Secrets } from "./secrets.ts";
import { blockText, boundedTool, clip, type KeepImage, mergeTool, NEW_TOOL } from "./tools.ts";

/** A longer message continues in a new item, so that reading any one item is quick. */
const MAX_ITEM_CHUNKS = 5_000;
const MAX_ITEM_CHARACTERS = 200_000;
const MAX_PLAN_ENTRIES = 200;

interface OpenText {
  readonly kind: "message" | "thought";
  readonly messageId: string | null | undefined;
  id?: number;
  chunks: number;
  characters: number;
  /** Text that is held back, because it may be the start of a secret or half of a surrogate pair. */
  held: string;
}

/** Turns what an agent reports into the events of a timeline. */
export class Transcript {
  sequence: number;
  /** Whether the agent has said or done anything in this turn. */
  hasOutput = false;
  readonly #log: EventLog;
  readonly #secrets: Secrets;
  readonly #tools = new RememberedTools();
  #text: OpenText | undefined;
  #plan: number | undefined;

  constructor(log: EventLog, secrets: Secrets, sequence: number) {
    this.#log = log;
    this.#secrets = secrets;
    this.sequence = sequence;
  }

  get hasRunningTool(): boolean {
    return this.#tools.entries().some(([, { tool }]) => tool.status === "in_progress");
  }

  /** Adds an item, or with an id replaces one. */
  put(body: ItemBody, id?: number): number {
    if (id === undefined) this.#endText();
    const sequence = ++this.sequence;
    this.#log.add({ id: id ?? sequence, sequence, at: Date.now(), body: this.#secrets.redactAll(body) });
    return id ?? sequence;
  }

  notice(level: BodyOf<"notice">["level"], text: string, detail?: string): void {
    this.put({ kind: "notice", level, text: clip(text), detail: detail ? clip(detail) : undefined });
  }

  readonly keepImage: KeepImage = ({ mimeType, data }) => {
    const image = Image.safeParse({ mimeType, data }).data;
    if (!image) return undefined;
    const id = hash("sha256", data).slice(0, 32);
    this.#log.addImage(id, image);
    return id;
  };

  update(update: SessionUpdate): void {
    switch (update.sessionUpdate) {
      case "agent_message_chunk":
        return this.#chunk("message", update);
      case "agent_thought_chunk":
        return this.#chunk("thought", update);
      case "tool_call":
      case "tool_call_update":
        return void this.tool(update);
      case "plan": {
        const entries = update.entries.slice(0, MAX_PLAN_ENTRIES);
        const body = entries.map(({ content, status }) => ({ text: clip(content, 2000), status }));
        this.#plan = this.put({ kind: "plan", entries: body }, this.#plan);
        this.hasOutput = true;
        return;
      }
      case "notice": {
        const level = (["warning", "error"] as const).find((name) => name === update.severity) ?? "info";
        return this.notice(level, update.title, update.description ?? undefined);
      }
      default:
    }
  }

  /** Records a change to a tool call, and returns all that is known of it. */
  tool(update: ToolCallUpdate): { id: number; tool: Tool } {
    const known = this.#tools.get(update.toolCallId);
    const tool = mergeTool(known?.tool ?? NEW_TOOL, update, this.keepImage);
    const id = this.put({ kind: "tool", ...boundedTool(tool) }, known?.id);
    if (!this.#tools.remember(update.toolCallId, id, tool)) {
      const text =
        "The agent's unfinished tool calls used too much memory, so their record was reset. The agent goes on.";
      this.notice("warning", text);
    }
    this.hasOutput = true;
    return { id, tool };
  }

  endTurn(end: Omit<BodyOf<"end">, "kind">): void {
    // After a turn that ended normally, a tool may still be running in the background.
    const lost = end.reason === "end_turn" ? ["pending"] : ["pending", "in_progress"];
    for (const [toolCallId, { tool }] of this.#tools.entries()) {
      if (lost.includes(tool.status)) this.tool({ toolCallId, status: "failed" });
      if (this.#tools.get(toolCallId)?.tool.status !== "in_progress") this.#tools.delete(toolCallId);
    }
    this.put({ kind: "end", ...end });
    this.#plan = undefined;
  }

  #chunk(kind: OpenText["kind"], { content, messageId }: ContentChunk): void {
    const image = content.type === "image" ? this.keepImage(content) : undefined;
    const text = blockText(content);
    this.hasOutput ||= text.trim() !== "";
    if (image) return void this.put({ kind: "image", image });
    if (this.#text?.kind !== kind || (messageId && this.#text.messageId && messageId !== this.#text.messageId)) {
      this.#endText();
    }
    this.#text ??= { kind, messageId, chunks: 0, characters: 0, held: "" };
    const open = this.#text;
    const whole = this.#secrets.redact(open.held + text);
    const end = whole.length - (this.#secrets.secretPrefixLength(whole) || Number(endsMidCharacter(whole)));
    open.held = whole.slice(end);
    for (let start = 0; start < end; ) {
      const piece = whole.slice(start, Math.min(end, start + MAX_ITEM_CHARACTERS));
      const length = piece.length - Number(piece.length > 1 && endsMidCharacter(piece));
      this.#append(open, piece.slice(0, length));
      start += length;
    }
  }

  #append(open: OpenText, text: string): void {
    const at = Date.now();
    if (open.id === undefined || open.chunks >= MAX_ITEM_CHUNKS || open.characters >= MAX_ITEM_CHARACTERS) {
      const id = ++this.sequence;
      Object.assign(open, { id, chunks: 1, characters: 0 });
      this.#log.add({ id, sequence: id, at, body: { kind: open.kind, text } });
    } else if (!this.#log.extend(open.id, text)) {
      // Add an event only if the last one cannot be extended. Each costs the server a row, and keystrokes wait while it
      // writes and reads rows.
      this.#log.add({ id: open.id, sequence: ++this.sequence, at, text });
      open.chunks++;
    }
    open.characters += text.length;
  }

  #endText(): void {
    if (this.#text?.held) this.#append(this.#text, this.#text.held.toWellFormed());
    this.#text = undefined;
  }
}

function endsMidCharacter(text: string): boolean {
  return /[\ud800-\udbff]/.test(text.slice(-1));
}
