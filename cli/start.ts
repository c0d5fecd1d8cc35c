// The built CLI begins here, since the compile cache serves only modules that are loaded after it is on.
import { enableCompileCache } from "node:module";
import { join } from "node:path";
import { clientPaths } from "#orchestrator/package/client-paths.ts";

// Windows would look for ssh in the working folder first, which may be a stranger's repository.
if (process.platform === "win32") process.env.NoDefaultCurrentDirectoryInExePath = "1";
// Node's default is the shared temporary folder, where another user could plant code.
enableCompileCache(join(clientPaths().cache, "compiled"));
await import("./main.ts");
