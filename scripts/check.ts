import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { boundaryFaults } from "./boundaries.ts";
import { ROOT } from "./launcher/stamp.cjs";
import { lockfileFaults } from "./lockfile.ts";
import { projectFiles } from "./project-files.ts";
import { requirePrograms } from "./required-programs.ts";

/** Runs every static check, whatever the earlier ones found, and returns the names of those that failed. */
export async function check(): Promise<string[]> {
  await requirePrograms(["shellcheck"]);
  // The tests' own tsconfig serves editors and the linter: tests are not annotated.
  const projects = projectFiles("**/tsconfig.json").filter((path) => !path.startsWith("test/"));
  const checks: Record<string, () => Promise<string[]> | string[]> = {
    format: () => run("biome", "ci", "--colors=off", "."),
    lint: () => run("oxlint"),
    types: async () => (await Promise.all(projects.map((project) => run("tsc", "-p", project)))).flat(),
    shellcheck: () => run("shellcheck", "--external-sources", ".ci/run", ...projectFiles("**/*.sh")),
    boundaries: () => boundaryFaults(productSources()),
    lockfile: lockfileFaults,
    async references() {
      const { generatedPages } = await import("./docs.ts");
      return generatedPages()
        .filter(([path, text]) => !existsSync(join(ROOT, path)) || readFileSync(join(ROOT, path), "utf8") !== text)
        .map(([path]) => `${path} is out of date. Run \`npm run docs\`.`);
    },
  };
  const failed: string[] = [];
  for (const [name, findFaults] of Object.entries(checks)) {
    const faults = await findFaults();
    console.log([`${faults.length > 0 ? "FAIL" : "ok  "} ${name}`, ...faults].join("\n"));
    if (faults.length > 0) failed.push(name);
  }
  return failed;
}

/** Every source file but tests and what builds them, so a new top-level folder is checked too. */
function productSources(): Map<string, string> {
  const paths = projectFiles("*/**/*.{ts,tsx,cts,mts,js,jsx,cjs,mjs}").filter(
    (path) => !/^(test|scripts)\/|\.test\.tsx?$/.test(path),
  );
  return new Map(paths.map((path) => [path, readFileSync(join(ROOT, path), "utf8")]));
}

async function run(program: string, ...args: string[]): Promise<string[]> {
  const result = await execa(program, args, {
    cwd: ROOT,
    preferLocal: true,
    all: true,
    stdin: "ignore",
    reject: false,
  });
  return result.failed ? [result.all || String(result.shortMessage)] : [];
}

if (import.meta.main) process.exitCode = (await check()).length > 0 ? 1 : 0;
