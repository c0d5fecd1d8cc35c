import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { Serially } from "#protocol/async/serially.ts";
import type { Terminal, TerminalSize } from "#protocol/contract/terminals.ts";
import { VibexError } from "#protocol/errors.ts";
import { messagesOf } from "#protocol/wire/stream.ts";
import { Holders } from "../../../keeper-api/holders.ts";
import type { KeeperLink } from "../../../keeper-api/keeper-link.ts";
import type { KeptTerminal, TerminalLabel } from "../../../keeper-api/terminals.ts";
import type { Variables } from "../../core/environment.ts";
import type { Foundation } from "../../core/foundation.ts";
import { makeId } from "../../core/ids.ts";
import { HOME_WORKSPACE, type WorkspaceLookup } from "../../core/workspace-lookup.ts";
import { TerminalRecords } from "./records.ts";

export interface NewTerminal {
  readonly name?: string;
  readonly workspace?: string;
  readonly command?: string[];
  readonly size?: TerminalSize;
  /** Added to the user's environment, and never stored. */
  readonly env?: Variables;
}

export interface TerminalReference {
  readonly terminal: string;
  readonly workspace?: string;
}

interface Opened {
  readonly terminal: Terminal;
  /** The action to audit, if the terminal had to be created or restarted. */
  readonly action?: "terminal.create" | "terminal.restart";
}

/**
 * Keeps the records of terminals in step with what the keepers hold. The keeper is always changed first and the record
 * second, so the next reconciliation completes whatever a crash interrupts.
 */
export class Terminals {
  readonly records: TerminalRecords;
  /** Ended terminals whose last screen nobody has seen. */
  readonly #unread = new Set<string>();
  /**
   * Recomputes the extra variables that a terminal was created with. They are never stored, and a restart needs them.
   */
  variablesFor: (id: string) => Variables | undefined = () => undefined;
  readonly #foundation: Foundation;
  readonly #workspaces: WorkspaceLookup;
  readonly #serially = new Serially();
  readonly #holders: Holders<KeptTerminal>;
  readonly #closing = new Set<string>();
  /** Being restarted, and so for a moment perhaps held by no keeper. */
  readonly #restarting = new Set<string>();

  constructor(foundation: Foundation, workspaces: WorkspaceLookup) {
    this.#foundation = foundation;
    this.#workspaces = workspaces;
    this.records = new TerminalRecords(foundation);
    const { keepers } = foundation;
    this.#holders = new Holders(
      () => keepers.all,
      (keeper) => keeper.call("terminal.list", {}),
    );
    keepers.onAdopt((keeper) => this.#watch(keeper));
    keepers.onChange(() => this.reconcile());
  }

  get hasUnreadScreen(): boolean {
    return this.#unread.values().some((id) => this.#holders.holderOf(id, false));
  }

  /** Updates the records from what the keepers really hold. A running record that no keeper holds becomes stale. */
  async reconcile(): Promise<void> {
    const recordedAsRunning = this.records.all().filter(({ state }) => state === "running");
    await this.#holders.refresh((kept) => this.#updateRecord(kept));
    for (const { id, generation } of recordedAsRunning) {
      const terminal = this.records.get(id);
      if (terminal?.generation !== generation || terminal.state !== "running" || this.holderOf(terminal)) continue;
      if (this.#closing.has(id) || this.#restarting.has(id)) continue;
      this.records.save({ ...terminal, state: "stale", pid: null, foreground: null });
    }
  }

  holderOf({ id, state }: Terminal): KeeperLink | undefined {
    return this.#holders.holderOf(id, state === "running");
  }

  /**
   * Finds a terminal and its keeper. If a running terminal has no keeper, it first waits for any restart and for a
   * reconciliation.
   */
  async locate(reference: TerminalReference): Promise<{ terminal: Terminal; keeper: KeeperLink | undefined }> {
    let terminal = this.find(reference);
    if (terminal.state === "running" && !this.holderOf(terminal))
      terminal = (await this.settled(terminal.id)) ?? this.find(reference);
    return { terminal, keeper: this.holderOf(terminal) };
  }

  /** Without a workspace, a name is looked for in the home workspace first and then in all. */
  find({ terminal: reference, workspace }: TerminalReference): Terminal {
    const workspaceId = workspace === undefined ? undefined : this.#workspaces.find(workspace).id;
    const matches = this.records.all(workspaceId).filter(({ id, name }) => reference === id || reference === name);
    const match = matches.length > 1 ? matches.find((terminal) => terminal.workspaceId === HOME_WORKSPACE) : matches[0];
    if (match) return match;
    const name = JSON.stringify(reference);
    if (matches.length > 1) throw new VibexError("terminal_ambiguous", `Several workspaces have a terminal ${name}.`);
    throw new VibexError("terminal_not_found", `There is no terminal ${name}.`);
  }

  create(request: NewTerminal, key: string): Promise<Terminal> {
    const workspace = this.#workspaces.findActive(request.workspace);
    return this.#serially.run(workspace.id, () => this.#create(request, key));
  }

  /**
   * Opens a terminal for `vibex shell`. It creates the terminal if there is none, and restarts it if it is a shell that
   * has exited.
   */
  open(reference: TerminalReference, size: TerminalSize | undefined): Promise<Opened> {
    const { id: workspaceId } = this.#workspaces.find(reference.workspace);
    return this.#serially.run<Opened>(workspaceId, async () => {
      const { terminal: name, workspace } = reference;
      const byId = workspace === undefined ? this.records.get(name) : undefined;
      const terminal = byId ?? this.records.all(workspaceId).find((other) => other.name === name || other.id === name);
      if (!terminal)
        return { terminal: await this.#create({ name, workspace, size }, randomUUID()), action: "terminal.create" };
      if (terminal.state !== "exited" || terminal.command) return { terminal };
      return { terminal: await this.restart(terminal.id, randomUUID(), size), action: "terminal.restart" };
    });
  }

  restart(id: string, key: string, size?: TerminalSize): Promise<Terminal> {
    return this.#serially.run(id, () => {
      const { name, workspaceId, command, createdAt, generation, cwd } = this.find({ terminal: id });
      const { path } = this.#workspaces.findActive(workspaceId);
      const label = { name, workspaceId, command, createdAt, key };
      // A command with arguments or a path restarts in the workspace's folder, so that relative paths still work.
      const mayKeepCwd = command === null || (command.length === 1 && !command[0]?.includes("/"));
      this.#restarting.add(id);
      return this.#launch(
        { id, generation: generation + 1, label, cwd: mayKeepCwd && existsSync(cwd) ? cwd : path, size },
        this.variablesFor(id),
      ).finally(() => this.#restarting.delete(id));
    });
  }

  rename(terminal: Terminal, name: string): Terminal {
    if (name !== terminal.name) this.#requireFree(terminal.workspaceId, name);
    return this.records.save({ ...terminal, name });
  }

  close(id: string): Promise<void> {
    return this.#serially.run(id, async () => {
      this.#closing.add(id);
      try {
        await this.#endOn(this.#currentHolder(id), id);
        this.records.delete(id);
        this.#unread.delete(id);
      } finally {
        // Keep the mark a moment longer, so that a list which the keeper sent just before does not recreate the record.
        setImmediate(() => this.#closing.delete(id));
      }
    });
  }

  /** Waits for a restart or a close that is under way, and returns the record after it, if there still is one. */
  async settled(id: string): Promise<Terminal | undefined> {
    await this.reconcile();
    return this.#serially.run(id, () => this.records.get(id));
  }

  async #create({ name: wanted, workspace, command, size, env }: NewTerminal, key: string): Promise<Terminal> {
    const id = makeId("t", key);
    const made = this.records.get(id);
    if (made) return made;
    const { id: workspaceId, path } = this.#workspaces.findActive(workspace);
    const name = wanted ?? this.#freeName(workspaceId, "shell");
    this.#requireFree(workspaceId, name);
    const label = { name, workspaceId, command: command ?? null, createdAt: Date.now(), key };
    return this.#launch({ id, generation: 1, label, cwd: path, size }, env);
  }

  async #launch(
    launch: { id: string; generation: number; label: TerminalLabel; cwd: string; size?: TerminalSize },
    extra?: Variables,
  ): Promise<Terminal> {
    const { environment, keepers } = this.#foundation;
    const [program, ...args] = launch.label.command ?? [];
    const { file, env } =
      program === undefined
        ? { file: environment.shell, env: await environment.base() }
        : await environment.locate(program, launch.cwd);
    const keeper = await keepers.forNewWork();
    // A restart moves a terminal to the current build.
    const holder = this.#currentHolder(launch.id);
    if (holder !== keeper) await this.#endOn(holder, launch.id);
    const kept = await keeper.call("terminal.launch", {
      ...launch,
      file,
      args: program === undefined ? ["-l"] : args,
      env: { ...env, COLORTERM: "truecolor", ...extra },
    });
    this.#holders.note(kept, keeper);
    this.#updateRecord(kept);
    return this.find({ terminal: kept.id });
  }

  #currentHolder(id: string): KeeperLink | undefined {
    const terminal = this.records.get(id);
    return terminal && this.holderOf(terminal);
  }

  async #endOn(keeper: KeeperLink | undefined, id: string): Promise<void> {
    await keeper?.call("terminal.close", { id }).catch((error: unknown) => {
      if (!keeper.isGone) throw error;
    });
  }

  async #watch(keeper: KeeperLink): Promise<void> {
    for await (const kept of messagesOf(keeper.caller.attach("terminal.watch", {}))) {
      this.#holders.note(kept, keeper);
      this.#updateRecord(kept);
    }
  }

  #updateRecord({ id, generation, label, pid, exitCode, cwd, foreground, unread }: KeptTerminal): void {
    const record = this.records.get(id);
    if (this.#closing.has(id) || generation < (record?.generation ?? 0)) return;
    if (generation === record?.generation && record.state === "exited" && exitCode === null) return;
    if (unread) this.#unread.add(id);
    else this.#unread.delete(id);
    const workspaceId =
      record?.workspaceId ?? (this.#workspaces.has(label.workspaceId) ? label.workspaceId : HOME_WORKSPACE);
    this.records.save({
      id,
      name: record?.name ?? this.#freeName(workspaceId, label.name),
      workspaceId,
      state: exitCode === null ? "running" : "exited",
      generation,
      pid: exitCode === null ? pid : null,
      exitCode,
      command: label.command,
      cwd,
      foreground,
      createdAt: label.createdAt,
    });
  }

  #freeName(workspaceId: string, stem: string): string {
    const taken = new Set(this.records.all(workspaceId).map(({ name }) => name));
    let name = stem;
    for (let number = 2; taken.has(name); number++) name = `${stem}-${number}`;
    return name;
  }

  #requireFree(workspaceId: string, name: string): void {
    if (this.#freeName(workspaceId, name) === name) return;
    throw new VibexError("terminal_exists", `There is already a terminal ${JSON.stringify(name)}.`);
  }
}
