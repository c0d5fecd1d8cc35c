import { isBuiltin } from "node:module";
import { relative } from "node:path";
import type { BuildOptions, Plugin } from "esbuild";
import { ROOT } from "./launcher/stamp.cjs";

export interface BuiltFile {
  /** An absolute path. */
  readonly path: string;
  readonly contents: Uint8Array;
}

export interface Built {
  readonly files: readonly BuiltFile[];
  /** The files that were read, relative to the package's root. A change to any of them makes the build stale. */
  readonly inputs: readonly string[];
}

/**
 * Loads Node's built-in modules with `require`. Importing one as an ES module runs all of its lazy getters, which for
 * `node:http` loads the whole of undici.
 */
const builtinsAsCommonJs: Plugin = {
  name: "builtins-as-commonjs",
  setup(build) {
    if (build.initialOptions.platform !== "node") return;
    // Give each importer its own copy, because esbuild would put a shared one in a separate chunk.
    build.onResolve({ filter: /^node:/ }, ({ path, kind, importer }) =>
      isBuiltin(path) && kind === "import-statement"
        ? { path, namespace: "builtin", suffix: `?${relative(ROOT, importer)}` }
        : undefined,
    );
    build.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule(${JSON.stringify(path)});`,
    }));
  },
};

/** Bundles in memory: for Node, unless `options` say otherwise. */
export async function bundle(
  outdir: string,
  entryPoints: Record<string, string>,
  options: BuildOptions = {},
): Promise<Built> {
  const esbuild = await import("esbuild");
  const { outputFiles, metafile } = await esbuild.build({
    absWorkingDir: ROOT,
    entryPoints,
    outdir,
    chunkNames: "chunks/[name]-[hash]",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node24",
    minify: true,
    keepNames: true,
    // The notices file already has the licences in full.
    legalComments: "none",
    // The first two come from the native layer. The rest are optional add-ons that ssh2 and ws work without.
    external: ["node-pty", "better-sqlite3", "cpu-features", "*.node", "bufferutil", "utf-8-validate"],
    // CommonJS packages expect these, and an ES module has none of them.
    banner: { js: 'const require=process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
    define: { __dirname: "import.meta.dirname", __filename: "import.meta.filename" },
    plugins: [builtinsAsCommonJs],
    logLevel: "silent",
    ...options,
    write: false,
    metafile: true,
  });
  return {
    files: outputFiles,
    inputs: Object.keys(metafile.inputs)
      .filter((path) => !path.startsWith("builtin:"))
      .map((path) => path.replace(/ with \{.*/, "")),
  };
}
