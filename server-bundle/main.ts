import { enableCompileCache } from "node:module";
import { join } from "node:path";

// Before anything else is loaded. The cache lies in the version's folder, and so is cleaned away with it.
if (process.env.VIBEX_VERSION_DIR) enableCompileCache(join(process.env.VIBEX_VERSION_DIR, "compiled"));

const { runCommand } = await import("./lifecycle/commands.ts");
await runCommand(process.argv.slice(2));
