import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { type Built, bundle } from "./esbuild-bundle.ts";
import { ROOT } from "./launcher/stamp.cjs";

const RENDERER = "dist/desktop/renderer";

/** The page, and the two shells that serve it. */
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
    bundle("dist/desktop/web", { main: "desktop/web/main.ts" }),
  ]);
}

async function copy(name: string): Promise<Built> {
  const input = `desktop/renderer/${name}`;
  return {
    files: [{ path: join(ROOT, RENDERER, name), contents: await readFile(join(ROOT, input)) }],
    inputs: [input],
  };
}
