// The built CLI begins here, since the compile cache serves only modules that are loaded after it is on.
import { enableCompileCache } from "node:module";
import { join } from "node:path";
import { clientPaths } from "../client-paths.ts";

// Node's default is the shared temporary folder, where another user could plant code.
enableCompileCache(join(clientPaths().cache, "compiled"));
await import("./main.ts");
