// `test.ts all|unit|agents [VITEST ARGUMENTS…]`
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import * as z from "zod";
import { useEngine } from "#test/support/engine.ts";
import { makeEveryImage } from "#test/support/images.ts";
import { check } from "./check.ts";
import { ROOT } from "./launcher/stamp.cjs";
import { ALL_PROGRAMS, requirePrograms } from "./required-programs.ts";

const RESULTS = join(ROOT, "test-results/vitest.json");
const Outcome = z.object({ status: z.string() });
const Results = z.object({ testResults: z.array(Outcome.extend({ assertionResults: z.array(Outcome) })) });

const [suite = "all", ...args] = process.argv.slice(2);
await requirePrograms(suite === "unit" ? ["git", "openssh-client", "procps", "tmux"] : ALL_PROGRAMS);
// The checks and images are skipped when the user names particular tests.
const isWhole = suite === "all" && args.length === 0;
await using _engine = isWhole ? await useEngine().catch(giveUp) : undefined;
// Build the images up front, in parallel. Tests would build them one at a time while a worker waits.
const [failedChecks] = isWhole ? await Promise.all([check(), makeEveryImage().catch(console.error)]) : [[]];

await rm(RESULTS, { force: true });
const project = `--project=${suite === "all" ? "!agents" : suite}`;
const reporters = ["--reporter=default", "--reporter=json", `--outputFile.json=${RESULTS}`];
const vitest = await execa("vitest", ["run", project, ...reporters, ...args], {
  cwd: ROOT,
  preferLocal: true,
  stdio: "inherit",
  reject: false,
});

const { testResults: files } = Results.parse(
  JSON.parse(await readFile(RESULTS, "utf8").catch(() => '{"testResults":[]}')),
);
const count = (status: string, among: { status: string }[]) => among.filter((test) => test.status === status).length;
const passed = count(
  "passed",
  files.flatMap((file) => file.assertionResults),
);
// A file can fail with no failed test in it, as when it does not load; and so can the run, as when it leaks.
const failures = files.map((file) => count("failed", file.assertionResults) || count("failed", [file]));
const failed = (failures.reduce((sum, each) => sum + each, 0) || Number(vitest.failed)) + failedChecks.length;

if (failedChecks.length > 0) console.log(`Checks that failed, at the top of this output: ${failedChecks.join(", ")}`);
console.log(`${passed} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;

function giveUp(error: unknown): never {
  console.error(error instanceof Error ? error.message : error);
  process.exit(1);
}
