import { isBuiltin } from "node:module";
import { posix } from "node:path";
import { parseSync, Visitor } from "oxc-parser";

interface Part {
  /** Which of the project's files it may import, besides its own. */
  readonly uses: readonly string[];
  readonly runsWithoutNode?: true;
}

const SHELL = { uses: ["desktop/host", "desktop/bridge", "orchestrator", "protocol"] };

/** A name stands for the folder and for the file of that name. Tests and `scripts/` may import anything. */
const PARTS: Readonly<Record<string, Part>> = {
  protocol: { uses: [], runsWithoutNode: true },
  tunnels: { uses: ["protocol/errors"] },
  "server-bundle": { uses: ["protocol"] },
  orchestrator: { uses: ["protocol", "tunnels"] },
  "desktop/bridge": { uses: ["protocol"], runsWithoutNode: true },
  "desktop/host": { uses: ["desktop/bridge", "orchestrator", "protocol"] },
  "desktop/electron": SHELL,
  "desktop/web": SHELL,
  "desktop/renderer": { uses: ["desktop/bridge", "protocol"], runsWithoutNode: true },
};

/** What one source file imports that its part of the project may not, types included. */
export function boundaryFaults(path: string, source: string): string[] {
  const found = Object.entries(PARTS).find(([name]) => isWithin(path, name));
  if (!found) return [`${path} is in no part of the project that scripts/boundaries.ts knows`];
  const [name, part] = found;
  const mayImport = (specifier: string) => {
    if (specifier === "#package.json") return true;
    if (specifier === "electron" || specifier.startsWith("electron/")) return name === "desktop/electron";
    if (isBuiltin(specifier)) return !part.runsWithoutNode;
    if (!/^[#./]/.test(specifier)) return true;
    const target = specifier.startsWith("#") ? posix.normalize(specifier.slice(1)) : posix.join(path, "..", specifier);
    return [name, ...part.uses].some((allowed) => isWithin(target, allowed));
  };
  return importsOf(path, source)
    .filter((specifier) => !mayImport(specifier))
    .map((specifier) => `${path}: ${name} may not import ${specifier}`);
}

function isWithin(path: string, name: string): boolean {
  return path.startsWith(`${name}/`) || path === `${name}.ts`;
}

function importsOf(path: string, source: string): string[] {
  const specifiers: unknown[] = [];
  new Visitor({
    ImportDeclaration: (node) => specifiers.push(node.source.value),
    ExportAllDeclaration: (node) => specifiers.push(node.source.value),
    ExportNamedDeclaration: (node) => specifiers.push(node.source?.value),
    ImportExpression: (node) => specifiers.push(node.source.type === "Literal" && node.source.value),
    TSImportType: (node) => specifiers.push(node.source.value),
  }).visit(parseSync(path, source).program);
  return specifiers.filter((specifier) => typeof specifier === "string");
}
