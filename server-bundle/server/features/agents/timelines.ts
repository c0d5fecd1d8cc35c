import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import type { Database, Statement } from "better-sqlite3";
import type { Image, ItemBody, TimelineEvent, TimelineItem, TimelinePage } from "#protocol/agents/items.ts";

const PAGE_ITEMS = 100;
/** A page or a run of events ends with the item that takes it past this. */
const PAGE_CHARACTERS = 256_000;
/** What reading one more stored event costs, in characters. */
const EVENT_COST = 32;
const EVENTS_AT_ONCE = 500;

interface Row {
  readonly id: number;
  readonly sequence: number;
  readonly at: number;
  readonly body: string | null;
  readonly text: string | null;
}

const COLUMNS = "item AS id, sequence, at, body, text";

/** The timelines of all sessions. Events are only ever added, and items are put together when they are read. */
export class Timelines {
  readonly #database: Database;
  readonly #statements = new Map<string, Statement>();

  constructor(database: Database) {
    this.#database = database;
  }

  lastSequence(agentId: string): number {
    const sql = "SELECT max(sequence) AS last FROM agentEvents WHERE agentId = ?";
    return this.#prepare<{ last: number | null }>(sql).get(agentId)?.last ?? 0;
  }

  append(agentId: string, events: readonly TimelineEvent[]): void {
    const insert = this.#prepare("INSERT INTO agentEvents VALUES (?, ?, ?, ?, ?, ?)");
    for (const event of events) {
      const [body, text] = "body" in event ? [JSON.stringify(event.body), null] : [null, event.text];
      insert.run(agentId, event.sequence, event.id, event.at, body, text);
    }
  }

  addImage(agentId: string, id: string, { mimeType, data }: Image): void {
    this.#prepare("INSERT OR IGNORE INTO agentImages VALUES (?, ?, ?, ?)").run(
      agentId,
      id,
      mimeType,
      Buffer.from(data, "base64"),
    );
  }

  image(agentId: string, id: string): Image | undefined {
    const sql = "SELECT mimeType, data FROM agentImages WHERE agentId = ? AND id = ?";
    const row = this.#prepare<{ mimeType: Image["mimeType"]; data: Buffer }>(sql).get(agentId, id);
    return row && { mimeType: row.mimeType, data: row.data.toString("base64") };
  }

  /** The next events, as many as are quick to read and send. */
  eventsAfter(agentId: string, after: number): TimelineEvent[] {
    const sql = `SELECT ${COLUMNS} FROM agentEvents WHERE agentId = ? AND sequence > ? ORDER BY sequence LIMIT ${EVENTS_AT_ONCE}`;
    const events: TimelineEvent[] = [];
    let characters = 0;
    for (const { body, text, ...position } of this.#prepare<Row>(sql).iterate(agentId, after)) {
      events.push(
        body === null ? { ...position, text: text ?? "" } : { ...position, body: JSON.parse(body) as ItemBody },
      );
      characters += (body ?? text ?? "").length;
      if (characters > PAGE_CHARACTERS) break;
    }
    return events;
  }

  /** Takes the same time however long the session is. */
  page(agentId: string, before = Number.MAX_SAFE_INTEGER, limit = PAGE_ITEMS): TimelinePage {
    const room = PAGE_CHARACTERS * (limit > PAGE_ITEMS ? 4 : 1);
    const items: TimelineItem[] = [];
    let row = this.#itemBefore(agentId, before);
    for (let cost = 0; row && items.length < limit && cost < room; row = this.#itemBefore(agentId, row.id)) {
      const { item, chunks } = this.#assemble(agentId, row);
      items.push(item);
      cost += chunks * EVENT_COST + ("text" in item.body ? item.body.text : (row.body ?? "")).length;
    }
    return { items: items.reverse(), hasEarlier: row !== undefined, sequence: this.lastSequence(agentId) };
  }

  item(agentId: string, id: number): TimelineItem | undefined {
    const row = this.#itemBefore(agentId, id + 1);
    return row?.id === id ? this.#assemble(agentId, row).item : undefined;
  }

  /** Deletes in small batches, so that keystrokes, which share this thread, are not delayed. */
  async delete(agentId: string): Promise<void> {
    const some = `SELECT rowid FROM agentEvents WHERE agentId = ? ORDER BY sequence LIMIT ${EVENTS_AT_ONCE}`;
    while (this.#prepare(`DELETE FROM agentEvents WHERE rowid IN (${some})`).run(agentId).changes > 0)
      await yieldToEventLoop();
  }

  #itemBefore(agentId: string, before: number): Row | undefined {
    return this.#prepare<Row>(
      `SELECT ${COLUMNS} FROM agentEvents INDEXED BY agentItems WHERE agentId = ? AND item < ? AND body IS NOT NULL
       ORDER BY item DESC, sequence DESC LIMIT 1`,
    ).get(agentId, before);
  }

  /** Text is added to an item only until the next item begins. */
  #assemble(agentId: string, { id, sequence, at, body: stored }: Row): { item: TimelineItem; chunks: number } {
    const body = JSON.parse(stored ?? "") as ItemBody;
    if (body.kind !== "message" && body.kind !== "thought") return { item: { id, sequence, at, body }, chunks: 0 };
    const added = this.#prepare<{ chunks: number; sequence: number; at: number; text: string }>(
      `SELECT count(*) AS chunks, max(sequence) AS sequence, at, group_concat(text, '' ORDER BY sequence) AS text
       FROM agentEvents WHERE agentId = @agentId AND item = @id AND sequence > @id AND sequence < coalesce(
         (SELECT min(item) FROM agentEvents INDEXED BY agentItems WHERE agentId = @agentId AND item > @id AND body IS NOT NULL),
         ${Number.MAX_SAFE_INTEGER})`,
    ).get({ agentId, id });
    if (!added?.chunks) return { item: { id, sequence, at, body }, chunks: 0 };
    const whole = { ...body, text: body.text + added.text };
    return { item: { id, sequence: added.sequence, at: added.at, body: whole }, chunks: added.chunks };
  }

  #prepare<Result = unknown>(sql: string): Statement<unknown[], Result> {
    const statement = this.#statements.get(sql) ?? this.#database.prepare(sql);
    this.#statements.set(sql, statement);
    return statement as Statement<unknown[], Result>;
  }
}
