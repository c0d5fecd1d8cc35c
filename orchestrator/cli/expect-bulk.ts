import { flushCompileCache } from "node:module";

/** By then a short command is over, and a long one has loaded its code. */
const SETTLED_MS = 350;

/**
 * For commands that may move a lot of data. With a heap this small, every 10 MB of spent buffers would start a
 * collection of all of it, which costs a third of the processor time.
 */
export function expectBulk(): void {
  setTimeout(() => {
    // Code compiled under other flags is not used again.
    flushCompileCache();
    process.getBuiltinModule("node:v8").setFlagsFromString("--no-incremental-marking");
  }, SETTLED_MS).unref();
}
