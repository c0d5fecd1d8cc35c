import { hash } from "node:crypto";
import { mkdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { hasCode } from "#protocol/errors.ts";

/** Stores text by key, in one private file for each key. Operations run in the order in which they were called. */
export class Storage implements AsyncDisposable {
  readonly #folder: string;
  #last: Promise<unknown> = Promise.resolve();

  constructor(folder: string) {
    this.#folder = folder;
  }

  get(key: string): Promise<string | null> {
    return this.#inTurn(key, (path) =>
      readFile(path, "utf8").catch((error: unknown) => {
        if (hasCode(error, "ENOENT")) return null;
        throw error;
      }),
    );
  }

  set(key: string, value: string | null): Promise<void> {
    return this.#inTurn(key, async (path) => {
      if (value === null) return await rm(path, { force: true });
      await mkdir(this.#folder, { recursive: true, mode: 0o700 });
      await writeFileAtomic(path, value, { mode: 0o600 });
    });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#last;
  }

  #inTurn<Result>(key: string, task: (path: string) => Promise<Result>): Promise<Result> {
    const result = this.#last.then(() => task(join(this.#folder, hash("sha256", key))));
    this.#last = result.catch(() => {});
    return result;
  }
}
