import type { Tool } from "#protocol/agents/items.ts";
import { rememberedTool } from "./tools.ts";

const MAX_TOOLS = 200;
/** The transcript's memory budget. It has room for several of the largest diffs that a timeline shows. */
const MAX_CHARACTERS = 6 * 2 ** 20;

interface Entry {
  /** The tool's item in the timeline. */
  readonly id: number;
  readonly tool: Tool;
  readonly characters: number;
}

/** An agent's latest tool calls, by its own ids. An update may give only what changed, so the rest is kept here. */
export class RememberedTools {
  /** In the order of their last update. */
  readonly #entries = new Map<string, Entry>();
  #characters = 0;

  get(toolCallId: string): Entry | undefined {
    return this.#entries.get(toolCallId);
  }

  entries(): [string, Entry][] {
    return [...this.#entries];
  }

  /** False if the unfinished calls alone were over the budget. All calls are then forgotten. */
  remember(toolCallId: string, id: number, whole: Tool): boolean {
    const { tool, characters } = rememberedTool(whole);
    const entry = { id, tool, characters: characters + toolCallId.length };
    this.delete(toolCallId);
    this.#entries.set(toolCallId, entry);
    this.#characters += entry.characters;
    for (const [oldId, old] of this.#entries) {
      const hasTooMany = this.#entries.size > MAX_TOOLS;
      if (!hasTooMany && this.#characters <= MAX_CHARACTERS) return true;
      if (hasTooMany || old.tool.status === "completed" || old.tool.status === "failed") this.delete(oldId);
    }
    if (this.#characters <= MAX_CHARACTERS) return true;
    this.#entries.clear();
    this.#characters = 0;
    return false;
  }

  delete(toolCallId: string): void {
    this.#characters -= this.#entries.get(toolCallId)?.characters ?? 0;
    this.#entries.delete(toolCallId);
  }
}
