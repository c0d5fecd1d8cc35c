import type { Settings } from "./settings.ts";

/** How long a host may stay silent during a login, unless ConnectTimeout says otherwise. */
const SILENCE_MS = 30_000;
/** After a banner or a prompt, the host may be waiting for a person to approve the login somewhere else. */
const APPROVAL_MS = 10 * 60_000;

/** Ends a login that has stalled. It stands still while a person is being asked. */
export class LoginClock implements Disposable {
  readonly #onTimeout: (seconds: number) => void;
  #limitMs: number;
  #timer: NodeJS.Timeout | undefined;
  #holds = 0;

  constructor(settings: Settings, onTimeout: (seconds: number) => void) {
    this.#onTimeout = onTimeout;
    this.#limitMs = Number(settings.get("connecttimeout")) * 1000 || SILENCE_MS;
    this.#restart();
  }

  /** The host has answered, so ConnectTimeout is met. */
  progressed(): void {
    this.#restart(SILENCE_MS);
  }

  awaitApproval(): void {
    this.#restart(APPROVAL_MS);
  }

  async hold<T>(waiting: () => Promise<T>): Promise<T> {
    this.#holds++;
    this.#restart();
    try {
      return await waiting();
    } finally {
      this.#holds--;
      this.#restart();
    }
  }

  [Symbol.dispose](): void {
    this.#holds = Number.POSITIVE_INFINITY;
    this.#restart();
  }

  #restart(atLeastMs = 0): void {
    clearTimeout(this.#timer);
    this.#limitMs = Math.max(this.#limitMs, atLeastMs);
    if (this.#holds === 0) this.#timer = setTimeout(this.#onTimeout, this.#limitMs, this.#limitMs / 1000);
  }
}
