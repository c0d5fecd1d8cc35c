import { VibexError } from "#protocol/errors.ts";
import type { LinkOptions, LoginQuestion } from "../link.ts";

/** The answers given during one login. If it succeeds, passwords and passphrases are kept for a reconnect. */
export class Answers {
  readonly #options: LinkOptions;
  readonly #given = new Map<string, string>();

  constructor(options: LinkOptions) {
    this.#options = options;
  }

  /**
   * `keepAs` is the name under which to keep a password or passphrase. A second question under the same name means that
   * the first answer was wrong.
   */
  async ask(question: LoginQuestion, signal: AbortSignal, keepAs?: string): Promise<string> {
    const { prompter, secrets } = this.#options;
    if (keepAs === undefined) return await prompter.ask(question, signal);
    if (this.#given.delete(keepAs)) secrets?.delete(keepAs);
    const answer = secrets?.get(keepAs) ?? (await prompter.ask(question, signal));
    this.#given.set(keepAs, answer);
    return answer;
  }

  /** Drops the answer kept under this name, whether from this login or an earlier one. */
  forget(name: string): void {
    this.#given.delete(name);
    this.#options.secrets?.delete(name);
  }

  /** Call when the login ends. Success keeps the answers, a refusal drops them, and a network fault does neither. */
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

/**
 * The host hung up while the user was being asked. This is not retried: each new connection would stall at the same
 * prompt, and hosts ban clients for that.
 */
export function hungUpDuringQuestion(host: string): VibexError {
  return new VibexError("login_refused", `${host} hung up before the question was answered.`, {
    next: "Connect again.",
  });
}
