// npm runs this after `npm install`, and before it packs the package or installs it from a git URL.
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { build } from "./build.ts";
import { ROOT } from "./launcher/stamp.cjs";
import { mendLockfile } from "./lockfile.ts";

mendLockfile();
// Start from an empty `dist`, so that chunks of earlier builds do not end up in the package.
await rm(join(ROOT, "dist"), { recursive: true, force: true });
await build();
await execa("tsc", ["-p", "tsconfig.library.json"], { cwd: ROOT, preferLocal: true, stdout: 2, stderr: 2 });
// The declarations keep the source's subpath imports, which must lead to declarations too.
const imports = Object.fromEntries(
  ["protocol", "client", "node-common", "tunnels", "orchestrator"].map((part) => [`#${part}/*.ts`, `./${part}/*.d.ts`]),
);
await writeFile(join(ROOT, "dist/types/package.json"), JSON.stringify({ type: "module", imports }));
