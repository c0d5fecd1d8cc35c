import { parseSync, Visitor } from "oxc-parser";

export interface Imports {
  /** Every module that the file names: in imports, exports, types and `require`. */
  readonly specifiers: readonly string[];
  /** Ways in which it loads code whose name cannot be read from the source. */
  readonly hiddenLoads: readonly string[];
}

/** Each of these can load a module without an import. */
const LOADERS = new Set(["require", "createRequire", "getBuiltinModule", "dlopen", "eval"]);

export function importsOf(path: string, source: string): Imports {
  const specifiers: string[] = [];
  const hiddenLoads = new Set<string>();
  /** The positions of loaders' names whose use is understood. A parent is visited before its children. */
  const understood = new Set<number>();
  const add = (name: { type: string; value?: unknown } | undefined): void => {
    if (name?.type === "Literal" && typeof name.value === "string") specifiers.push(name.value);
    else hiddenLoads.add("a module name that is computed");
  };
  const checkName = (name: unknown, position: number): void => {
    if (typeof name === "string" && LOADERS.has(name) && !understood.has(position)) hiddenLoads.add(name);
  };
  const { program, comments } = parseSync(path, source);
  new Visitor({
    ImportDeclaration: (node) => add(node.source),
    ExportAllDeclaration: (node) => add(node.source),
    ExportNamedDeclaration: (node) => node.source && add(node.source),
    ImportExpression: (node) => add(node.source),
    TSImportType: (node) => add(node.source),
    TSExternalModuleReference: (node) => add(node.expression),
    ImportSpecifier({ imported, local }) {
      if (imported.start === local.start) understood.add(local.start);
    },
    CallExpression({ callee, arguments: [name] }) {
      const called = callee.type === "MemberExpression" ? callee.property : callee;
      if (called.type !== "Identifier" || !["require", "getBuiltinModule"].includes(called.name)) return;
      understood.add(called.start);
      add(name);
    },
    MemberExpression({ object, property }) {
      // `createRequire(…).resolve` only finds a file.
      const isResolve = property.type === "Identifier" && property.name === "resolve";
      if (isResolve && object.type === "CallExpression") understood.add(object.callee.start);
      if (property.type === "Literal") checkName(property.value, property.start);
    },
    Identifier: (node) => checkName(node.name, node.start),
  }).visit(program);
  for (const { value } of comments.filter((comment) => /^\/\s*<reference\b/.test(comment.value))) {
    if (value.includes('types="node"')) specifiers.push("node:process");
    else hiddenLoads.add("a /// <reference>");
  }
  return { specifiers, hiddenLoads: [...hiddenLoads] };
}
