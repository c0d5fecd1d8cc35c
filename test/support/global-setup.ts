import { startRun } from "./run.ts";

export default async function setUp() {
  const run = await startRun();
  return async () => {
    try {
      await run[Symbol.asyncDispose]();
    } catch (error) {
      // vitest prints an error from here, but would still exit with 0.
      process.exitCode = 1;
      throw error;
    }
  };
}
