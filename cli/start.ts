// The entry point of the built CLI. It turns on the compile cache first, as that helps only modules that load later.
import { enableCompileCache } from "node:module";
import { join } from "node:path";
import { clientPaths } from "#orchestrator/package/client-paths.ts";

// Windows would look for ssh in the working folder first, which may be a stranger's repository.
if (process.platform === "win32") process.env.NoDefaultCurrentDirectoryInExePath = "1";
// Use our own folder. Node's default is the shared temporary folder, where another user could plant code.
enableCompileCache(join(clientPaths().cache, "compiled"));
await import("./main.ts");
