/** Lets any number of loops sleep until something has changed. */
export class WakeUp {
  readonly #sleepers = new Set<() => void>();

  /** Resolves at the next `notify`, or when the signal is aborted. */
  next(signal?: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        this.#sleepers.delete(wake);
        signal?.removeEventListener("abort", wake);
        resolve();
      };
      this.#sleepers.add(wake);
      signal?.addEventListener("abort", wake);
      if (signal?.aborted) wake();
    });
  }

  notify(): void {
    for (const wake of this.#sleepers) wake();
  }
}
