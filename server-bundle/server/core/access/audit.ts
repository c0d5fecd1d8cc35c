import type { Database, Statement } from "better-sqlite3";
import type { Logger } from "pino";
import type { AuditEntry } from "#protocol/contract/upkeep.ts";

const KEPT_ENTRIES = 10_000;
/**
 * Refusals have their own limit, so that a device cannot push real actions out of the audit by flooding it with
 * forbidden requests.
 */
const KEPT_REFUSALS = 1_000;
const TRIM_EVERY = 100;
const MAX_VALUE_CHARACTERS = 200;
/** The only fields of an input that are recorded. They name things, and never hold content. */
const NAMING_FIELDS = ["project", "workspace", "terminal", "agent", "device", "name", "path", "port", "permission"];

export interface Actor {
  readonly id: string | null;
  readonly name: string;
}

/** Who did what. */
export class Audit {
  readonly #database: Database;
  readonly #insert: Statement;
  readonly #log: Pick<Logger, "error">;

  constructor(database: Database, log: Pick<Logger, "error">) {
    this.#database = database;
    this.#insert = database.prepare(
      "INSERT INTO audit (at, deviceId, deviceName, action, subject, outcome) VALUES (?, ?, ?, ?, ?, ?)",
    );
    this.#log = log;
  }

  /** `outcome` is `ok` or an error code. */
  record(actor: Actor, action: string, input: unknown, outcome = "ok"): void {
    try {
      const { lastInsertRowid } = this.#insert.run(Date.now(), actor.id, actor.name, action, subjectOf(input), outcome);
      if (Number(lastInsertRowid) % TRIM_EVERY === 0) this.#trim();
    } catch (error) {
      // Do not fail the call: on a full disk, the user needs their terminal to free some space.
      this.#log.error(error, "could not write the audit");
    }
  }

  list({ limit, before, deviceId }: { limit: number; before?: number; deviceId?: string }): AuditEntry[] {
    return this.#database
      .prepare<object, AuditEntry>(
        `SELECT * FROM audit WHERE (@before IS NULL OR id < @before) AND (@deviceId IS NULL OR deviceId = @deviceId)
         ORDER BY id DESC LIMIT @limit`,
      )
      .all({ limit, before: before ?? null, deviceId: deviceId ?? null });
  }

  #trim(): void {
    const trim = this.#database.prepare(
      `DELETE FROM audit WHERE id IN (
         SELECT id FROM audit WHERE (outcome = 'permission_denied') = ? ORDER BY id DESC LIMIT -1 OFFSET ?)`,
    );
    trim.run(0, KEPT_ENTRIES);
    trim.run(1, KEPT_REFUSALS);
  }
}

/**
 * The input may be anything, since a refused request is not validated. Values are quoted so that none can pose as
 * another field.
 */
function subjectOf(input: unknown): string {
  return NAMING_FIELDS.flatMap((field) => {
    const value: unknown = Reflect.get(Object(input), field);
    if (typeof value !== "string" && typeof value !== "number") return [];
    const text = String(value).slice(0, MAX_VALUE_CHARACTERS);
    return `${field}=${/^[^\s"\p{Cc}]+$/u.test(text) ? text : JSON.stringify(text)}`;
  }).join(" ");
}
