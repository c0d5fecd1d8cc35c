import { hostname } from "node:os";
import { execa } from "execa";
import { build } from "../../scripts/build.ts";
import { useEngine } from "./engine.ts";
import { isRunning } from "./processes.ts";

const label = "vibex-remote.test-run";

/**
 * Makes ready what hosts and clients need: a Docker engine and a fresh build. Under vitest the global set-up calls
 * it; a benchmark or a demo calls it first. Ending the run fails if it left a container behind.
 */
export async function startRun(): Promise<AsyncDisposable> {
  await using stack = new AsyncDisposableStack();
  stack.use(await useEngine());
  const run = `${process.pid}@${hostname()}`;
  process.env.VIBEX_TEST_RUN = run;
  // The reaper is an image that a private engine cannot pull. The label does its job.
  process.env.TESTCONTAINERS_RYUK_DISABLED = "true";
  await removeContainers(async (pid) => pid === process.pid || !(await isRunning(pid)));
  stack.defer(async () => {
    const leaked = await removeContainers(async (pid) => pid === process.pid);
    if (leaked.length > 0) throw new Error(`The run left containers behind, now removed: ${leaked.join(", ")}.`);
  });
  await build();
  return stack.move();
}

/** Marks a container as this run's. */
export function runLabels(): Record<string, string> {
  const run = process.env.VIBEX_TEST_RUN;
  if (!run) throw new Error("A test host needs a run: put the test under test/, or call startRun() first.");
  return { [label]: run };
}

/** Removes the containers of this machine's runs that `chosen` picks by pid, and returns their names. */
async function removeContainers(chosen: (pid: number) => Promise<boolean>): Promise<string[]> {
  const format = `{{.Names}} {{.Label "${label}"}}`;
  const { stdout } = await execa("docker", ["ps", "-a", "--filter", `label=${label}`, "--format", format], {
    lines: true,
  });
  const names = [];
  for (const line of stdout) {
    const [name = "", pid, machine] = line.split(/[ @]/);
    if (machine === hostname() && (await chosen(Number(pid)))) names.push(name);
  }
  // Another run may be clearing away the same dead run's containers.
  if (names.length > 0) await execa("docker", ["rm", "--force", "--volumes", ...names], { reject: false });
  return names;
}
