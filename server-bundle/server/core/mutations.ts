import type { Database, Statement } from "better-sqlite3";
import type { Method } from "#protocol/contract/declare.ts";
import { type ErrorShape, hasCode, VibexError } from "#protocol/errors.ts";
import type { Call } from "#protocol/wire/callee.ts";

/** How many outcomes are kept. This is plenty, because a retry comes within moments of the reconnect. */
const REMEMBERED_MUTATIONS = 10_000;
/**
 * Fewer outcomes above this size are kept. A retry of a forgotten one gets `outcome_unknown`, and still does not run
 * twice.
 */
const LARGE_OUTCOME_CHARACTERS = 16_384;
const REMEMBERED_LARGE_OUTCOMES = 100;
const FORGOTTEN = JSON.stringify({
  error: new VibexError("outcome_unknown", "This change was made too long ago to say how it ended."),
});

export interface Mutation {
  readonly deviceId: string;
  readonly key: string;
  readonly name: string;
  readonly method: Method;
  readonly run: (call: Call, isRepeat: boolean) => unknown;
  /** Told `ok` or an error code, once for each time that the mutation really ran. */
  readonly settled: (outcome: string) => void;
}

interface Running {
  readonly result: Promise<unknown>;
  readonly controller: AbortController;
  /** Progress goes to the latest connection that asked. */
  readonly caller: { current: Call };
}

type Outcome = { output: unknown } | { error: ErrorShape };

/** Makes each mutation happen once for its key, across lost replies and server restarts. */
export class Mutations {
  readonly #database: Database;
  readonly #running = new Map<string, Running>();
  readonly #find: Statement<[string, string], { method: string; outcome: string | null }>;
  readonly #begin: Statement;
  readonly #finish: Statement;
  readonly #forget: Statement;
  readonly #trim: Statement;
  readonly #shrink: Statement;

  constructor(database: Database) {
    this.#database = database;
    this.#find = database.prepare("SELECT method, outcome FROM mutations WHERE deviceId = ? AND key = ?");
    this.#begin = database.prepare("INSERT INTO mutations (deviceId, key, method) VALUES (?, ?, ?)");
    this.#finish = database.prepare("UPDATE mutations SET outcome = ? WHERE deviceId = ? AND key = ?");
    this.#forget = database.prepare("DELETE FROM mutations WHERE deviceId = ? AND key = ?");
    this.#trim = database.prepare("DELETE FROM mutations WHERE id <= ?");
    this.#shrink = database.prepare(
      `UPDATE mutations SET outcome = ? WHERE id IN (
         SELECT id FROM mutations WHERE octet_length(outcome) > ${LARGE_OUTCOME_CHARACTERS}
         ORDER BY id DESC LIMIT -1 OFFSET ${REMEMBERED_LARGE_OUTCOMES})`,
    );
  }

  get isIdle(): boolean {
    return this.#running.size === 0;
  }

  async settled(): Promise<void> {
    await Promise.allSettled([...this.#running.values()].map(({ result }) => result));
  }

  run(mutation: Mutation, call: Call): Promise<unknown> {
    const id = `${mutation.deviceId} ${mutation.key}`;
    let running = this.#running.get(id);
    if (!running) {
      const controller = new AbortController();
      const caller = { current: call };
      const ownCall: Call = { signal: controller.signal, progress: (progress) => caller.current.progress(progress) };
      running = { controller, caller, result: this.#once(mutation, ownCall).finally(() => this.#running.delete(id)) };
      this.#running.set(id, running);
    }
    const { controller, caller, result } = running;
    caller.current = call;
    call.signal.addEventListener("abort", () => {
      if (hasCode(call.signal.reason, "cancelled")) controller.abort(call.signal.reason);
    });
    return result;
  }

  async #once(mutation: Mutation, call: Call): Promise<unknown> {
    const { deviceId, key, name, method } = mutation;
    const earlier = this.#find.get(deviceId, key);
    if (earlier && earlier.method !== name) {
      throw new VibexError("invalid_input", `That idempotency key was already used for ${earlier.method}.`);
    }
    if (earlier?.outcome) return replay(JSON.parse(earlier.outcome) as Outcome);
    if (earlier && !method.repeatable) throw new VibexError("outcome_unknown");
    if (!earlier)
      ignoreDiskFull(() =>
        this.#trim.run(Number(this.#begin.run(deviceId, key, name).lastInsertRowid) - REMEMBERED_MUTATIONS),
      );
    const record = (outcome: Outcome): void => {
      const mayRunAgain = "error" in outcome ? outcome.error.retryable : method.secretOutput;
      const text = JSON.stringify(outcome);
      ignoreDiskFull(() => (mayRunAgain ? this.#forget.run(deviceId, key) : this.#finish.run(text, deviceId, key)));
      if (text.length > LARGE_OUTCOME_CHARACTERS) ignoreDiskFull(() => this.#shrink.run(FORGOTTEN));
      mutation.settled("error" in outcome ? outcome.error.code : "ok");
    };
    try {
      // What a synchronous handler writes is committed together with its outcome.
      const { result } = this.#database.transaction(() => {
        const output = mutation.run(call, earlier !== undefined);
        if (!(output instanceof Promise)) record({ output });
        return { result: output };
      })();
      if (!(result instanceof Promise)) return result;
      const output: unknown = await result;
      record({ output });
      return output;
    } catch (thrown) {
      const error = VibexError.from(thrown);
      // Do not store the error's detail, which may quote a program's output.
      record({ error: { ...error.toJSON(), detail: undefined } });
      throw error;
    }
  }
}

function replay(outcome: Outcome): unknown {
  if ("error" in outcome) throw VibexError.fromShape(outcome.error);
  return outcome.output;
}

/** A mutation still runs if the disk is too full to record it, since it may be the one that frees space. */
function ignoreDiskFull(write: () => unknown): void {
  try {
    write();
  } catch (error) {
    if (!hasCode(error, "SQLITE_FULL")) throw error;
  }
}
