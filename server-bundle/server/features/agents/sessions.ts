import { basename } from "node:path";
import { Serially } from "#protocol/async/serially.ts";
import type { Access, AgentDetails } from "#protocol/contract/agents.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { endProcessTree } from "../../../host/process-tree.ts";
import type { AgentLabel, AgentStatus, KeptAgent, Receipt } from "../../../keeper-api/agents.ts";
import { Holders } from "../../../keeper-api/holders.ts";
import type { KeeperLink } from "../../../keeper-api/keeper-link.ts";
import type { ServerContext } from "../../core/context.ts";
import { makeId } from "../../core/ids.ts";
import { HOME_WORKSPACE } from "../../core/workspace-lookup.ts";
import { Intake } from "./intake.ts";
import { describeLostAgent } from "./lost-agent.ts";
import type { Catalog } from "./presets/catalog.ts";
import { planLaunch } from "./presets/plan-launch.ts";
import { type AgentRecord, AgentRecords, hasProcess } from "./records.ts";
import { Timelines } from "./timelines.ts";

export interface NewAgent {
  readonly workspace?: string;
  readonly name?: string;
  readonly preset?: string;
  readonly command?: string[];
  readonly access?: Access;
  readonly patienceSeconds?: number;
}

const NO_DETAILS: AgentDetails = {
  settings: [],
  commands: [],
  usage: null,
  turn: null,
  queue: [],
  takesImages: false,
  signInMethods: [],
  signInLinks: [],
};
const STARTING: AgentStatus = {
  state: "starting",
  title: null,
  requests: [],
  problem: null,
  resumable: true,
  pid: null,
  conversation: null,
  mode: null,
  details: NO_DETAILS,
};

/**
 * Keeps the records of agent sessions in step with what the keepers hold. As with terminals, the keeper is changed
 * first and the record second, so the next reconciliation completes whatever a crash interrupts.
 */
export class Sessions {
  readonly records: AgentRecords;
  readonly timelines: Timelines;
  readonly #context: ServerContext;
  readonly #catalog: Catalog;
  readonly #intakes = new Map<string, Intake>();
  readonly #holders: Holders<KeptAgent>;
  readonly #serially = new Serially();
  readonly #deleting = new Set<string>();

  constructor(context: ServerContext, catalog: Catalog) {
    this.#context = context;
    this.#catalog = catalog;
    this.records = new AgentRecords(context);
    this.timelines = new Timelines(context.database);
    const { keepers } = context;
    this.#holders = new Holders(
      () => keepers.all,
      (keeper) => keeper.call("agent.list", {}),
    );
    keepers.onChange(() => this.reconcile());
  }

  holderOf(record: AgentRecord): KeeperLink | undefined {
    return this.#holders.holderOf(record.id, hasProcess(record));
  }

  /** Updates the records from what the keepers really hold. A running record that no keeper holds becomes stale. */
  async reconcile(): Promise<void> {
    const recordedAsRunning = this.records.all().filter(hasProcess);
    await this.#holders.refresh((kept, keeper) => this.#adopt(keeper, kept));
    for (const { id, generation } of recordedAsRunning) {
      const record = this.records.get(id);
      if (record?.generation !== generation || !hasProcess(record)) continue;
      if (this.holderOf(record) || this.#deleting.has(id)) continue;
      const { status, events } = describeLostAgent(record, this.timelines);
      this.records.save({ ...record, status }, () => this.timelines.append(id, events));
      // End the agent's processes. A killed keeper leaves them running, where the user can neither see nor stop them.
      this.#serially.run(id, () => endProcessTree(id)).catch((error: unknown) => this.#context.log.error(error));
    }
  }

  async create(request: NewAgent, key: string): Promise<AgentRecord> {
    const id = makeId("a", key);
    const { preset = null, command = null, patienceSeconds = null } = request;
    if ((preset === null) === (command === null))
      throw new VibexError("invalid_input", "An agent needs either a preset or a command.");
    await this.#serially.run("names", async () => {
      if (this.records.get(id)) return;
      const workspaceId = this.#context.workspaces.findActive(request.workspace).id;
      const name =
        request.name ?? this.records.freeName(preset ?? (basename(command?.[0] ?? "").slice(0, 100) || "agent"));
      this.records.requireFree(name);
      const label = { name, workspaceId, preset, command, patienceSeconds, createdAt: Date.now() };
      await this.#launch(id, label, request.access ?? this.records.policy(workspaceId));
    });
    return this.#started(id);
  }

  async resume(id: string): Promise<AgentRecord> {
    await this.#serially.run(id, async () => {
      // An agent notices a sign-in that happened outside its process only after a restart.
      if (this.records.find(id).status.state === "signed-out") await this.#close(id);
      const record = this.records.find(id);
      if (hasProcess(record)) return;
      if (!record.status.resumable) {
        throw new VibexError("agent_unsupported", "This agent cannot go on with an earlier conversation.", {
          remedy: { id: "start_another_agent" },
        });
      }
      const { name, workspaceId, preset, command, patienceSeconds, createdAt } = record;
      await this.#launch(id, { name, workspaceId, preset, command, patienceSeconds, createdAt }, record.access, record);
    });
    return this.#started(id);
  }

  /** Sends a command for a running agent to its keeper, and returns once the command's effects are committed. */
  async command<Output extends Receipt>(id: string, call: (keeper: KeeperLink) => Promise<Output>): Promise<Output> {
    // Reconcile first if no keeper holds the agent, as its keeper may have died a moment ago.
    if (!this.holderOf(this.records.find(id))) await this.reconcile();
    const record = this.records.find(id);
    const keeper = this.holderOf(record);
    requireProcess(record);
    if (!keeper) throw new VibexError("agent_stale");
    const output = await call(keeper);
    await this.#intakes.get(id)?.reached(output.number);
    return output;
  }

  setAccess(id: string, access: Access): Promise<void> {
    return this.#serially.run(id, async () => {
      if (hasProcess(this.records.find(id)))
        await this.command(id, (keeper) => keeper.call("agent.configure", { id, access }));
      this.records.save({ ...this.records.find(id), access });
    });
  }

  close(id: string): Promise<AgentRecord> {
    return this.#serially.run(id, () => this.#close(id));
  }

  delete(id: string): Promise<void> {
    return this.#serially.run(id, async () => {
      this.#deleting.add(id);
      try {
        const record = this.records.get(id);
        const keeper = record && this.holderOf(record);
        await keeper?.call("agent.discard", { id }).catch((error: unknown) => {
          if (!keeper.isGone) throw error;
        });
        await this.#intakes
          .get(id)
          ?.reached(Number.POSITIVE_INFINITY)
          .catch(() => {});
        this.#intakes.delete(id);
        await this.timelines.delete(id);
        this.records.delete(id);
      } finally {
        this.#deleting.delete(id);
      }
    });
  }

  async #close(id: string): Promise<AgentRecord> {
    try {
      await this.command(id, (keeper) => keeper.call("agent.close", { id }));
    } catch (error) {
      if (!hasCode(error, "agent_exited", "agent_stale", "agent_closed") && hasProcess(this.records.find(id)))
        throw error;
    }
    const record = this.records.find(id);
    return this.records.save({ ...record, status: { ...record.status, state: "closed", problem: null } });
  }

  async #launch(id: string, label: AgentLabel, access: Access, earlier?: AgentRecord): Promise<void> {
    const cwd = this.#context.workspaces.findActive(label.workspaceId).path;
    const plan = await planLaunch(this.#context, this.#catalog, { id, ...label, cwd, access });
    const keeper = await this.#context.keepers.forNewWork();
    // Check again: the workspace may have been closed or deleted while the login shell's environment was being read.
    this.#context.workspaces.findActive(label.workspaceId);
    const kept = await keeper.call("agent.launch", {
      ...plan,
      id,
      label,
      cwd,
      access,
      lastMode: earlier?.status.mode ?? null,
      generation: (earlier?.generation ?? 0) + 1,
      conversation: earlier?.status.conversation ?? null,
      sequence: this.timelines.lastSequence(id),
    });
    this.#holders.note(kept, keeper);
    try {
      this.#adopt(keeper, kept);
    } catch (error) {
      // End the agent, because with no record the user could neither see nor stop it.
      await keeper.call("agent.discard", { id });
      throw error;
    }
  }

  #adopt(keeper: KeeperLink, { id, generation, label, access }: KeptAgent): void {
    const { workspaces, audit, log } = this.#context;
    const intake = this.#intakes.get(id);
    const record = this.records.get(id);
    if (
      this.#deleting.has(id) ||
      (intake?.generation === generation && !intake.isOver) ||
      generation < (record?.generation ?? 0)
    )
      return;
    if (record?.generation !== generation) {
      const { title = null, conversation = null, mode = null } = record?.status ?? {};
      this.records.save({
        ...label,
        id,
        name: record?.name ?? this.records.freeName(label.name),
        workspaceId: record?.workspaceId ?? (workspaces.has(label.workspaceId) ? label.workspaceId : HOME_WORKSPACE),
        generation,
        access,
        statusNumber: 0,
        status: { ...STARTING, title, conversation, mode },
      });
    } else if (record.access !== access) this.records.save({ ...record, access });
    this.#intakes.set(
      id,
      new Intake({ audit, log, records: this.records, timelines: this.timelines }, keeper.caller, { id, generation }),
    );
  }

  async #started(id: string): Promise<AgentRecord> {
    while (this.records.find(id).status.state === "starting") await this.records.changes(id).next();
    return this.records.find(id);
  }
}

function requireProcess(record: AgentRecord): void {
  if (hasProcess(record)) return;
  const { problem } = record.status;
  throw problem
    ? VibexError.fromShape(problem)
    : new VibexError("agent_closed", `The session ${JSON.stringify(record.name)} is closed.`);
}
