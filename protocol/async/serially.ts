/** Runs tasks with the same key one after another, and tasks with different keys concurrently. */
export class Serially {
  readonly #tails = new Map<string, Promise<unknown>>();

  async run<Result>(key: string, task: () => Result | Promise<Result>): Promise<Result> {
    const result = (this.#tails.get(key) ?? Promise.resolve()).then(task, task);
    this.#tails.set(key, result);
    try {
      return await result;
    } finally {
      if (this.#tails.get(key) === result) this.#tails.delete(key);
    }
  }
}
