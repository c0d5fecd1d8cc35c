import { WakeUp } from "#protocol/async/wake-up.ts";

/** Above the number of approvals that may wait, so that the usual limit is reached first. */
const MAX_REQUESTS = 200;
const MAX_BYTES = 16 * 2 ** 20;

/**
 * An agent's requests whose answers it has not yet been sent. Each holds memory in the keeper, so an agent that has
 * too many open is not read until some are answered.
 */
export class OpenRequests {
  readonly #open: { readonly id: unknown; readonly bytes: number }[] = [];
  readonly #changed = new WakeUp();

  add(id: unknown, bytes: number): void {
    this.#open.push({ id, bytes });
  }

  answered(id: unknown): void {
    // JSON-RPC answers with a null id when it cannot use the request's own.
    const index = id === null ? 0 : this.#open.findIndex((request) => request.id === id);
    if (index >= 0) this.#open.splice(index, 1);
    this.#changed.notify();
  }

  async waitForRoom(signal: AbortSignal): Promise<void> {
    const isFull = (): boolean =>
      this.#open.length >= MAX_REQUESTS || this.#open.reduce((sum, { bytes }) => sum + bytes, 0) >= MAX_BYTES;
    while (isFull() && !signal.aborted) await this.#changed.next(signal);
  }
}
