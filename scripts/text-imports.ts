// `node --import ./scripts/text-imports.ts` lets source that imports a `.sh` file run unbuilt, as esbuild would have it.
import { readFileSync } from "node:fs";
import { registerHooks } from "node:module";

registerHooks({
  load(url, context, nextLoad) {
    if (context.importAttributes?.type !== "text") return nextLoad(url, context);
    const source = `export default ${JSON.stringify(readFileSync(new URL(url), "utf8"))};`;
    return { format: "module", source, shortCircuit: true };
  },
});
