import { VibexError } from "#protocol/errors.ts";
import type { LinkOptions, LoginQuestion } from "../link.ts";

/** The answers of one login. Those that may be used again are kept for a reconnect, once the login has worked. */
export class Answers {
  readonly #options: LinkOptions;
  readonly #given = new Map<string, string>();

  constructor(options: LinkOptions) {
    this.#options = options;
  }

  /** `keepAs` names a password or passphrase. Being asked for it twice means that the first answer was wrong. */
  async ask(question: LoginQuestion, signal: AbortSignal, keepAs?: string): Promise<string> {
    const { prompter, secrets } = this.#options;
    if (keepAs === undefined) return await prompter.ask(question, signal);
    if (this.#given.delete(keepAs)) secrets?.delete(keepAs);
    const answer = secrets?.get(keepAs) ?? (await prompter.ask(question, signal));
    this.#given.set(keepAs, answer);
    return answer;
  }

  /** Keeps nothing under this name, from this login or an earlier one. */
  forget(name: string): void {
    this.#given.delete(name);
    this.#options.secrets?.delete(name);
  }

  /** To be told how the login ended. A network fault says nothing about the answers. */
  settle(failure?: unknown): void {
    if (failure instanceof VibexError && failure.retryable) return;
    for (const [name, answer] of this.#given) {
      if (failure === undefined) this.#options.secrets?.set(name, answer);
      else this.#options.secrets?.delete(name);
    }
  }
}

/** Whether a server's prompt plainly asks for the account's password. Any other may be for a one-time code. */
export function asksForPassword(prompt: string): boolean {
  return /^password( for \S+)?:\s*$/i.test(prompt);
}

/** Not retried: each further connection would wait on the same prompt, and hosts ban clients for that. */
export function unanswered(host: string): VibexError {
  return new VibexError("login_refused", `${host} hung up before the question was answered.`, {
    next: "Connect again.",
  });
}
