// The entry point of the built CLI. It turns on the compile cache first, as that helps only modules that load later.
import { enableCompileCache } from "node:module";
import { join } from "node:path";
import { clientPaths } from "#orchestrator/package/client-paths.ts";

// Stop Windows from looking for programs such as ssh in the working folder, which may be an untrusted repository.
if (process.platform === "win32") process.env.NoDefaultCurrentDirectoryInExePath = "1";
// Use our own folder. Node's default is the shared temporary folder, where another user could plant code.
enableCompileCache(join(clientPaths().cache, "compiled"));
await import("./main.ts");
