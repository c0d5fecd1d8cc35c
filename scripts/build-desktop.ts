import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { type Built, bundle } from "./esbuild-bundle.ts";
import { ROOT } from "./launcher/stamp.cjs";

const RENDERER = "dist/desktop/renderer";
/** Not bundled: Electron itself, and the optional add-ons that ssh2 and ws work without. */
const ELECTRON_EXTERNAL = ["electron", "cpu-features", "*.node", "bufferutil", "utf-8-validate"];

/** Builds the app's page and its Electron shell. The shell for a browser is built with the CLI. */
export function buildDesktop(): Promise<Built[]> {
  return Promise.all([
    bundle(
      RENDERER,
      { main: "desktop/renderer/main.tsx" },
      {
        platform: "browser",
        target: ["chrome130", "firefox134", "safari18.2"],
        jsx: "automatic",
        keepNames: false,
        banner: {},
        define: { "process.env.NODE_ENV": '"production"' },
        loader: { ".woff2": "file" },
        assetNames: "chunks/[name]-[hash]",
        publicPath: "/",
      },
    ),
    copy("index.html"),
    copy("icon.svg"),
    bundle("dist/desktop/electron", { main: "desktop/electron/main.ts" }, { external: ELECTRON_EXTERNAL }),
    // A sandboxed preload must be one CommonJS file.
    bundle(
      "dist/desktop/electron",
      { preload: "desktop/electron/preload.ts" },
      {
        format: "cjs",
        splitting: false,
        banner: {},
        define: {},
        external: ["electron"],
        outExtension: { ".js": ".cjs" },
      },
    ),
  ]);
}

async function copy(name: string): Promise<Built> {
  const input = `desktop/renderer/${name}`;
  return {
    files: [{ path: join(ROOT, RENDERER, name), contents: await readFile(join(ROOT, input)) }],
    inputs: [input],
  };
}
