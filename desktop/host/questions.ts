import { randomUUID } from "node:crypto";
import type { Question, QuestionBody } from "#desktop/bridge/views.ts";
import { VibexError } from "#protocol/errors.ts";

/** The questions that logins are waiting on. Any window may answer them, and they survive a reload. */
export class Questions {
  readonly #open = new Map<string, { question: Question; settle: (answer: string | null) => void }>();
  readonly #changed: () => void;

  constructor(changed: () => void) {
    this.#changed = changed;
  }

  get open(): Question[] {
    return [...this.#open.values()].map(({ question }) => question);
  }

  /** Rejects with `cancelled` if the user declines or the signal is aborted. */
  async ask(target: string, body: QuestionBody, signal: AbortSignal): Promise<string> {
    const id = randomUUID();
    const { promise, resolve } = Promise.withResolvers<string | null>();
    const withdraw = () => resolve(null);
    if (signal.aborted) withdraw();
    signal.addEventListener("abort", withdraw);
    this.#open.set(id, { question: { ...body, id, target }, settle: resolve });
    this.#changed();
    const answer = await promise;
    signal.removeEventListener("abort", withdraw);
    this.#open.delete(id);
    this.#changed();
    if (answer === null) throw new VibexError("cancelled");
    return answer;
  }

  answer(id: string, answer: string | null): void {
    this.#open.get(id)?.settle(answer);
  }
}
