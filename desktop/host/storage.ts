import { hash } from "node:crypto";
import { mkdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { hasCode } from "#protocol/errors.ts";

/** Stores text by key, in one private file for each key. Operations run in the order in which they were called. */
export class Storage implements AsyncDisposable {
  readonly #folder: string;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(folder: string) {
    this.#folder = folder;
  }

  get(key: string): Promise<string | null> {
    return this.#enqueue(key, (path) =>
      readFile(path, "utf8").catch((error: unknown) => {
        if (hasCode(error, "ENOENT")) return null;
        throw error;
      }),
    );
  }

  set(key: string, value: string | null): Promise<void> {
    return this.#enqueue(key, async (path) => {
      if (value === null) return await rm(path, { force: true });
      await mkdir(this.#folder, { recursive: true, mode: 0o700 });
      await writeFileAtomic(path, value, { mode: 0o600 });
    });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#queue;
  }

  #enqueue<Result>(key: string, task: (path: string) => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(() => task(join(this.#folder, hash("sha256", key))));
    this.#queue = result.catch(() => {});
    return result;
  }
}
