// Runs every suite in this folder, or those named, and prints one table. `npm run bench -- terminals:echo` runs only
// the rows of that suite whose names hold the word.
import { readdir } from "node:fs/promises";
import { cpus, totalmem } from "node:os";
import { startHost } from "../support/host.ts";
import { startRun } from "../support/run.ts";
import { Bench } from "./support/bench.ts";

const all = (await readdir(import.meta.dirname)).filter((name) => name.endsWith(".ts") && name !== "main.ts");
const suites = all.map((name) => name.replace(/\.ts$/, ""));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : suites;
const unknown = chosen.filter((choice) => !suites.includes(choice.split(":")[0]));
if (unknown.length > 0) throw new Error(`No suite ${unknown.join(", ")}. There are: ${suites.join(", ")}.`);

await using _run = await startRun();
await using host = await startHost({ sshdConfig: "Subsystem sftp internal-sftp" });
const bench = new Bench(host);
for (const choice of chosen) {
  const [suite, filter = ""] = choice.split(":");
  bench.filter = filter;
  try {
    await (await import(`./${suite}.ts`)).measure(bench);
  } catch (error) {
    console.error(`The ${suite} suite failed:`, error);
    process.exitCode = 1;
  }
}
const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
console.log(`\n${cpus().length} x ${cpus()[0].model}, ${memory}, Node ${process.version}\n\n${bench.table()}`);
