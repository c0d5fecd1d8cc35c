import { VibexError } from "#protocol/errors.ts";
import type { Check, CheckName } from "./check.ts";

/** What a check returns when it does not fail. If it has `next`, its outcome is a warning. */
export interface Finding<Value> extends Pick<Check, "text" | "next" | "detail"> {
  readonly value?: Value;
}

/** Gathers what a diagnosis finds. */
export class Findings {
  readonly checks: Check[] = [];
  readonly facts: Record<string, string | number | boolean> = {};
  readonly signal: AbortSignal | undefined;
  log = "";
  readonly #onCheck: ((check: Check) => void) | undefined;

  constructor(onCheck?: (check: Check) => void, signal?: AbortSignal) {
    this.#onCheck = onCheck;
    this.signal = signal;
  }

  /** Runs one check and returns its value. If it throws, records a failure and returns undefined. */
  async check<Value>(name: CheckName, run: () => Finding<Value> | Promise<Finding<Value>>): Promise<Value | undefined> {
    try {
      const { value, ...found } = await run();
      this.add({ name, outcome: found.next ? "warning" : "ok", ...found });
      return value;
    } catch (thrown) {
      this.signal?.throwIfAborted();
      const { message, code, detail, next, remedy } = VibexError.from(thrown);
      this.add({ name, outcome: "failed", text: message, code, detail, next, remedy });
      return undefined;
    }
  }

  add(check: Check): void {
    this.checks.push(check);
    this.#onCheck?.(check);
  }
}
