import { isBuiltin } from "node:module";
import { posix } from "node:path";
import { importsOf } from "./imports.ts";

interface Part {
  /** The parts whose files it may import, besides its own. */
  readonly uses: readonly string[];
  readonly runsWithoutNode?: true;
  /** If given, the only packages that it may import. Any other might bring Node in. */
  readonly packages?: readonly string[];
}

const ON_THE_CLIENT = ["protocol", "node-common", "client", "orchestrator"];
const SHELL = { uses: [...ON_THE_CLIENT, "desktop/bridge", "desktop/host"] };
const ON_THE_HOST = ["protocol", "node-common", "server-bundle/host"];
const SERVER = [...ON_THE_HOST, "server-bundle/keeper-api"];
const SERVER_PARTS = ["storage", "core", "features"].map((name) => `server-bundle/server/${name}`);

/**
 * Who may import whom. docs/architecture.md says what each part is for. A name stands for the folder, and for the
 * file of that name. A file belongs to the part with the longest name that fits. Tests and `scripts/` are not checked.
 */
export const PARTS: Readonly<Record<string, Part>> = {
  protocol: { uses: [], runsWithoutNode: true, packages: ["zod"] },
  client: { uses: ["protocol"], runsWithoutNode: true, packages: ["fflate/browser"] },
  "node-common": { uses: ["protocol"] },
  tunnels: { uses: ["protocol", "node-common"] },
  orchestrator: { uses: ["protocol", "node-common", "client", "tunnels"] },

  "desktop/bridge": { uses: ["protocol"], runsWithoutNode: true, packages: ["zod"] },
  "desktop/renderer": { uses: ["protocol", "client", "desktop/bridge"], runsWithoutNode: true },
  "desktop/host": { uses: [...ON_THE_CLIENT, "desktop/bridge"] },
  "desktop/electron": SHELL,
  "desktop/web": SHELL,
  cli: { uses: [...ON_THE_CLIENT, "tunnels", "desktop/web"] },

  "server-bundle/pack": { uses: ["protocol"] },
  "server-bundle/host": { uses: ["protocol", "node-common"] },
  "server-bundle/parser/api": { uses: ["protocol"] },
  "server-bundle/parser": { uses: [...ON_THE_HOST, "server-bundle/parser/api"] },
  "server-bundle/keeper-api": { uses: ON_THE_HOST },
  "server-bundle/keeper": { uses: [...ON_THE_HOST, "server-bundle/keeper-api", "server-bundle/parser/api"] },
  "server-bundle/server/storage": { uses: ON_THE_HOST },
  "server-bundle/server/core": { uses: SERVER },
  "server-bundle/server/features": { uses: [...SERVER, "server-bundle/server/core"] },
  "server-bundle/server": { uses: [...SERVER, ...SERVER_PARTS] },
  "server-bundle/lifecycle": {
    uses: [...SERVER, ...SERVER_PARTS, "server-bundle/server", "server-bundle/keeper", "server-bundle/parser"],
  },
  "server-bundle/main": { uses: ["protocol", "node-common", "server-bundle/lifecycle"] },
};

/** Checks the product's source files, given by path. Imports of types count like any others. */
export function boundaryFaults(sources: ReadonlyMap<string, string>): string[] {
  const faults: string[] = [];
  const importedFiles = new Map<string, string[]>();
  for (const [path, source] of sources) {
    const { specifiers, hiddenLoads } = importsOf(path, source);
    const part = partOf(path);
    importedFiles.set(
      path,
      specifiers.flatMap((specifier) => fileNamedBy(specifier, path) ?? []),
    );
    if (!part) {
      faults.push(`${path} is in no part of the project that scripts/boundaries.ts knows`);
      continue;
    }
    for (const way of hiddenLoads) faults.push(`${path} uses ${way}, which hides what it loads from this check`);
    for (const specifier of specifiers) {
      if (!mayImport(part, path, specifier)) faults.push(`${path}: ${part} may not import ${specifier}`);
    }
  }
  return [...faults, ...cyclesIn(importedFiles).map((cycle) => `Import cycle: ${cycle.join(" → ")}`)];
}

export function cyclesIn(graph: ReadonlyMap<string, readonly string[]>): string[][] {
  const cycles: string[][] = [];
  const finished = new Set<string>();
  const visit = (node: string, path: readonly string[]): void => {
    if (finished.has(node)) return;
    if (path.includes(node)) return void cycles.push([...path.slice(path.indexOf(node)), node]);
    for (const next of new Set(graph.get(node))) visit(next, [...path, node]);
    finished.add(node);
  };
  for (const node of graph.keys()) visit(node, []);
  return cycles;
}

function mayImport(name: string, path: string, specifier: string): boolean {
  const { uses = [], runsWithoutNode, packages } = PARTS[name] ?? {};
  const file = fileNamedBy(specifier, path);
  if (file === "package.json") return true;
  if (file !== undefined) return !/\.test\.tsx?$/.test(file) && [name, ...uses].includes(partOf(file) ?? "");
  if (isBuiltin(specifier)) return !runsWithoutNode;
  // A URL, an absolute path or this package's own name would reach our files without naming their part.
  if (/^(\/|\w+:|vibex-remote(\/|$))/.test(specifier)) return false;
  if (/^electron(\/|$)/.test(specifier)) return name === "desktop/electron";
  return packages?.includes(specifier) ?? true;
}

/** The project's file that an import names, or undefined if it names a package. */
function fileNamedBy(specifier: string, importer: string): string | undefined {
  if (specifier.startsWith("#")) return posix.normalize(specifier.slice(1));
  return specifier.startsWith(".") ? posix.join(importer, "..", specifier) : undefined;
}

function partOf(path: string): string | undefined {
  return Object.keys(PARTS)
    .filter((name) => path.startsWith(`${name}/`) || path === `${name}.ts`)
    .sort((one, other) => other.length - one.length)[0];
}
