import type { Settings } from "./settings.ts";

/** How long a host may stay silent during a login, unless ConnectTimeout says otherwise. */
const SILENCE_TIMEOUT_MS = 30_000;
/** After a banner or a prompt, the host may be waiting for a person to approve the login somewhere else. */
const APPROVAL_TIMEOUT_MS = 10 * 60_000;

/** Times out a login that has stalled. The timer is paused while the user is being asked something. */
export class LoginClock implements Disposable {
  readonly #onTimeout: (seconds: number) => void;
  #limitMs: number;
  #timer: NodeJS.Timeout | undefined;
  #pauses = 0;

  constructor(settings: Settings, onTimeout: (seconds: number) => void) {
    this.#onTimeout = onTimeout;
    this.#limitMs = Number(settings.get("connecttimeout")) * 1000 || SILENCE_TIMEOUT_MS;
    this.#restart();
  }

  /** The host has answered, so a short ConnectTimeout no longer applies. */
  progressed(): void {
    this.#restart(SILENCE_TIMEOUT_MS);
  }

  awaitApproval(): void {
    this.#restart(APPROVAL_TIMEOUT_MS);
  }

  async pauseDuring<T>(task: () => Promise<T>): Promise<T> {
    this.#pauses++;
    this.#restart();
    try {
      return await task();
    } finally {
      this.#pauses--;
      this.#restart();
    }
  }

  [Symbol.dispose](): void {
    this.#pauses = Number.POSITIVE_INFINITY;
    this.#restart();
  }

  #restart(atLeastMs = 0): void {
    clearTimeout(this.#timer);
    this.#limitMs = Math.max(this.#limitMs, atLeastMs);
    if (this.#pauses === 0) this.#timer = setTimeout(this.#onTimeout, this.#limitMs, this.#limitMs / 1000);
  }
}
