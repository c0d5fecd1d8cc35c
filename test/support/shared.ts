import { afterAll, beforeAll } from "vitest";

/**
 * One of something for all the tests of a file or a `describe`: `const host = shared(() => startHost())`, and then
 * `host()` within a test.
 */
export function shared<T extends AsyncDisposable>(start: () => Promise<T>): () => T {
  let value: T | undefined;
  beforeAll(async () => {
    value = await start();
  });
  afterAll(() => value?.[Symbol.asyncDispose]());
  return () => {
    if (!value) throw new Error("What is shared exists only while its tests run.");
    return value;
  };
}
