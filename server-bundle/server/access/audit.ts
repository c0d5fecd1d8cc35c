import type { Database, Statement } from "better-sqlite3";
import type { Logger } from "pino";

const MAX_AUDIT_ROWS = 10_000;
/** The only fields of an input that are recorded. They name things, and never hold content. */
const NAMING_FIELDS = ["project", "workspace", "terminal", "agent", "device", "name", "path", "port", "permission"];

export interface Actor {
  readonly id: string | null;
  readonly name: string;
}

/** Who did what. */
export class Audit {
  readonly #insert: Statement;
  readonly #trim: Statement;
  readonly #log: Logger;

  constructor(database: Database, log: Logger) {
    this.#insert = database.prepare(
      "INSERT INTO audit (at, deviceId, deviceName, action, subject, outcome) VALUES (?, ?, ?, ?, ?, ?)",
    );
    this.#trim = database.prepare("DELETE FROM audit WHERE id <= ?");
    this.#log = log;
  }

  /** `outcome` is `ok` or an error code. */
  record(actor: Actor, action: string, input: unknown, outcome = "ok"): void {
    const subject = Object.entries(input ?? {})
      .filter(([field, value]) => NAMING_FIELDS.includes(field) && ["string", "number"].includes(typeof value))
      .map(([field, value]) => `${field}=${String(value).slice(0, 200)}`)
      .join(" ");
    try {
      const { lastInsertRowid } = this.#insert.run(Date.now(), actor.id, actor.name, action, subject, outcome);
      this.#trim.run(Number(lastInsertRowid) - MAX_AUDIT_ROWS);
    } catch (error) {
      // On a full disk, the user needs their terminal to make room.
      this.#log.error(error, "could not write the audit");
    }
  }
}
