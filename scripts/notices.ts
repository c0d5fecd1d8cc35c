import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import type { BuiltFile } from "./esbuild-bundle.ts";
import { ROOT } from "./launcher/stamp.cjs";

const Package = z.object({
  name: z.string(),
  version: z.string(),
  license: z.string().optional().catch(undefined),
  repository: z.union([z.string(), z.object({ url: z.string() }).transform(({ url }) => url)]).optional(),
});

/** The licences of the packages that these inputs of a bundle came from, as a file in `folder`. */
export async function notices(folder: string, inputs: readonly string[]): Promise<BuiltFile> {
  const packages = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const entries = await Promise.all(
    [...packages].map((path) => notice(join(ROOT, path.replace(/^\(disabled\):/, "")))),
  );
  const parts = ["This build of Vibex Remote holds code from these packages.", ...[...new Set(entries)].sort()];
  return {
    path: join(ROOT, folder, "THIRD-PARTY-NOTICES.txt"),
    contents: Buffer.from(`${parts.join(`\n\n${"-".repeat(80)}\n\n`)}\n`),
  };
}

async function notice(folder: string): Promise<string> {
  const { name, version, license, repository } = Package.parse(
    JSON.parse(await readFile(join(folder, "package.json"), "utf8")),
  );
  const files = (await readdir(folder)).filter((file) => /^(licen[cs]e|copying|notice)([.-]|$)/i.test(file)).sort();
  if (files.length === 0 && !license) throw new Error(`${name} states no licence, so it cannot be bundled.`);
  const texts = await Promise.all(files.map(async (file) => (await readFile(join(folder, file), "utf8")).trim()));
  if (texts.length === 0) texts.push(`The package has no licence file. See ${repository ?? "its page on npm"}.`);
  return [`${name} ${version}${license ? ` (${license})` : ""}`, ...texts].join("\n\n");
}
