import { WakeUp } from "#protocol/async/wake-up.ts";
import type { Access, AgentSession } from "#protocol/contract/agents.ts";
import { VibexError } from "#protocol/errors.ts";
import type { AgentLabel, AgentStatus } from "../../../keeper-api/agents.ts";
import type { Foundation } from "../../core/foundation.ts";

export interface AgentRecord extends AgentLabel {
  readonly id: string;
  readonly generation: number;
  readonly access: Access;
  /** The keeper's batch that `status` came with. */
  readonly statusNumber: number;
  readonly status: AgentStatus;
}

export function hasProcess({ status: { state } }: AgentRecord): boolean {
  return state !== "exited" && state !== "stale" && state !== "closed";
}

export function toSession({ id, name, workspaceId, preset, access, createdAt, status }: AgentRecord): AgentSession {
  const { state, title, requests, problem, resumable, pid } = status;
  return { id, name, title, workspaceId, preset, state, access, requests, problem, resumable, pid, createdAt };
}

/** The last known state of each session, and the access level of each workspace. */
export class AgentRecords {
  readonly #foundation: Foundation;
  readonly #changes = new Map<string, WakeUp>();
  #loaded: Map<string, AgentRecord> | undefined;

  constructor(foundation: Foundation) {
    this.#foundation = foundation;
  }

  get #records(): Map<string, AgentRecord> {
    this.#loaded ??= new Map(
      this.#foundation.database
        .prepare<[], { id: string; record: string }>("SELECT id, record FROM agents ORDER BY rowid")
        .all()
        .map(({ id, record }) => [id, JSON.parse(record) as AgentRecord]),
    );
    return this.#loaded;
  }

  all(workspaceId?: string): AgentRecord[] {
    return [...this.#records.values()].filter((record) => (workspaceId ?? record.workspaceId) === record.workspaceId);
  }

  get(id: string): AgentRecord | undefined {
    return this.#records.get(id);
  }

  find(reference: string): AgentRecord {
    const record = this.get(reference) ?? this.all().find(({ name }) => name === reference);
    if (record) return record;
    throw new VibexError("agent_not_found", `There is no agent session ${JSON.stringify(reference)}.`);
  }

  freeName(stem: string): string {
    const taken = new Set(this.all().flatMap(({ id, name }) => [id, name]));
    let name = stem;
    for (let number = 2; taken.has(name); number++) name = `${stem}-${number}`;
    return name;
  }

  requireFree(name: string): void {
    if (this.freeName(name) !== name)
      throw new VibexError("agent_exists", `There is already an agent session ${JSON.stringify(name)}.`);
  }

  /** Notified when a session's record or timeline has changed. */
  changes(id: string): WakeUp {
    const wakeUp = this.#changes.get(id) ?? new WakeUp();
    this.#changes.set(id, wakeUp);
    return wakeUp;
  }

  /** Commits a record together with whatever `alsoWrite` writes, and only then tells clients. */
  save(record: AgentRecord, alsoWrite?: () => void): AgentRecord {
    const { database, events } = this.#foundation;
    const before = this.get(record.id);
    database.transaction(() => {
      if (record !== before) {
        database
          .prepare("INSERT INTO agents VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET record = excluded.record")
          .run(record.id, record.workspaceId, JSON.stringify(record));
      }
      alsoWrite?.();
    })();
    this.#records.set(record.id, record);
    if (record !== before && JSON.stringify(toSession(record)) !== JSON.stringify(before && toSession(before))) {
      events.changed("agents", toSession(record));
    }
    this.changes(record.id).notify();
    return record;
  }

  delete(id: string): void {
    this.#foundation.database.prepare("DELETE FROM agents WHERE id = ?").run(id);
    if (this.#records.delete(id)) this.#foundation.events.removed("agents", id);
    this.changes(id).notify();
    this.#changes.delete(id);
  }

  policies(): { id: string; access: Access }[] {
    return this.#foundation.database
      .prepare<[], { id: string; access: Access }>("SELECT workspaceId AS id, access FROM agentPolicies")
      .all();
  }

  policy(workspaceId: string): Access {
    return this.policies().find(({ id }) => id === workspaceId)?.access ?? "ask";
  }

  setPolicy(id: string, access: Access): void {
    this.#foundation.database.prepare("REPLACE INTO agentPolicies VALUES (?, ?)").run(id, access);
    this.#foundation.events.changed("agentPolicies", { id, access });
  }

  deletePolicy(id: string): void {
    const { changes } = this.#foundation.database.prepare("DELETE FROM agentPolicies WHERE workspaceId = ?").run(id);
    if (changes > 0) this.#foundation.events.removed("agentPolicies", id);
  }
}
