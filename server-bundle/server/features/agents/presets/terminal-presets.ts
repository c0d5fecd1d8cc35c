import type { Terminal } from "#protocol/contract/terminals.ts";
import { VibexError } from "#protocol/errors.ts";
import type { ServerContext } from "../../../core/context.ts";
import type { Variables } from "../../../core/environment.ts";
import type { NewTerminal, Terminals } from "../../terminals/terminals.ts";
import type { Catalog } from "./catalog.ts";
import { ownVariables } from "./plan-launch.ts";
import { locate } from "./programs.ts";

/**
 * Agents that run in a terminal. Only the preset's name is stored with the terminal, so a restart looks up the
 * variables and the key again.
 */
export class TerminalPresets {
  readonly #context: ServerContext;
  readonly #terminals: Terminals;
  readonly #catalog: Catalog;

  constructor(context: ServerContext, terminals: Terminals, catalog: Catalog) {
    this.#context = context;
    this.#terminals = terminals;
    this.#catalog = catalog;
    terminals.variablesFor = (id) => {
      const sql = "SELECT preset FROM agentTerminals WHERE terminalId = ?";
      const row = context.database.prepare<[string], { preset: string }>(sql).get(id);
      return row && this.#variables(row.preset);
    };
  }

  async start({ preset, ...request }: NewTerminal & { preset: string }, key: string): Promise<Terminal> {
    const { database, workspaces } = this.#context;
    const definition = this.#catalog.definition(preset);
    if (definition.kind !== "terminal")
      throw new VibexError("invalid_input", `${preset} runs over ACP, not in a terminal.`);
    const { file, args } = await locate(this.#context, definition, workspaces.findActive(request.workspace).path);
    const terminal = await this.#terminals.create(
      { ...request, command: [file, ...args], env: this.#variables(preset) },
      key,
    );
    database.exec("DELETE FROM agentTerminals WHERE terminalId NOT IN (SELECT id FROM terminals)");
    database.prepare("REPLACE INTO agentTerminals VALUES (?, ?)").run(terminal.id, preset);
    return terminal;
  }

  #variables(preset: string): Variables {
    const definition = this.#catalog.definition(preset);
    return ownVariables(definition, this.#catalog.profileOf(definition), true);
  }
}
