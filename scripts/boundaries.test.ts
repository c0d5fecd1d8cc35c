import { expect, test } from "vitest";
import { boundaryFaults, cyclesIn, PARTS } from "./boundaries.ts";

const faultsOf = (files) => boundaryFaults(new Map(Object.entries(files)));

test.for([
  ["protocol/a.ts", 'import "node:fs";'],
  ["protocol/a.ts", 'import type { Link } from "#tunnels/link.ts";'],
  ["client/a.ts", 'import "events";'],
  ["client/a.ts", 'import "ws";'],
  ["client/a.ts", 'import "#node-common/printable.ts";'],
  ["tunnels/a.ts", 'export * from "#client/runtime.ts";'],
  ["tunnels/wsl/a.ts", 'export { x } from "../../orchestrator/x.ts";'],
  ["orchestrator/a.ts", 'await import("#server-bundle/host/layout.ts");'],
  ["orchestrator/a.ts", 'import "#protocol/../server-bundle/host/layout.ts";'],
  ["orchestrator/a.ts", 'import "#cli/cli.ts";'],
  ["server-bundle/keeper/a.ts", 'type T = import("#client/connection/progress.ts").Step;'],
  ["server-bundle/keeper/a.ts", 'import "#test/support/hosts.ts";'],
  ["server-bundle/keeper/a.ts", 'import "../server/core/a.ts";'],
  ["server-bundle/keeper/a.ts", 'import "../parser/screen/emulator.ts";'],
  ["server-bundle/server/a.ts", 'import "../lifecycle/a.ts";'],
  ["server-bundle/server/a.ts", 'import "../keeper/a.ts";'],
  ["server-bundle/server/core/a.ts", 'import "../features/git/a.ts";'],
  ["desktop/host/a.ts", 'import { app } from "electron";'],
  ["desktop/renderer/a.tsx", 'import "../host/a.ts"; export const a = <p />;'],
  ["desktop/stray.ts", ""],
  ["new-folder/a.ts", ""],
])("refuses, in %s, %s", ([path, source]) => {
  expect(faultsOf({ [path]: source })).toEqual([expect.stringContaining(path)]);
});

test.for([
  ["protocol/a.ts", 'process.getBuiltinModule("node:v8");'],
  ["protocol/a.ts", "const { getBuiltinModule: load } = process;"],
  ["protocol/a.ts", 'process["getBuiltinModule"]("node:v8");'],
  ["protocol/a.ts", '/// <reference types="node" />'],
  ["cli/a.ts", '/// <reference path="../server-bundle/main.ts" />'],
  ["cli/a.ts", 'await import(packagePath("dist/desktop/web.js"));'],
  ["cli/a.ts", 'await import("../dist/desktop/web.js");'],
  ["cli/a.ts", 'await import("file:///somewhere/a.ts");'],
  ["cli/a.ts", 'import "vibex-remote";'],
  ["cli/a.ts", 'import "./a.test.ts";'],
  ["cli/a.ts", 'createRequire(import.meta.url)("../server-bundle/main.ts");'],
  ["cli/a.ts", 'import { createRequire as make } from "node:module";'],
  ["cli/a.cts", 'require("../server-bundle/main.ts");'],
  ["cli/a.cts", 'import main = require("../server-bundle/main.ts");'],
  ["cli/a.cts", "const load = require;"],
  ["cli/a.ts", "eval(code);"],
])("refuses the way round, in %s, %s", ([path, source]) => {
  expect(faultsOf({ [path]: source })).toEqual([expect.stringContaining(path)]);
});

test.for([
  ["protocol/a.ts", 'import "zod"; import "./b.ts"; // import "node:fs"'],
  ["tunnels/wsl/a.ts", 'import "#protocol/errors.ts"; import "../link.ts"; import "node:net";'],
  ["desktop/electron/a.ts", 'import "electron"; import "../host/a.ts";'],
  ["server-bundle/keeper/a.ts", 'import "../parser/api.ts";'],
  ["cli/a.ts", 'import { createRequire } from "node:module"; createRequire(import.meta.url).resolve("electron");'],
])("allows, in %s, %s", ([path, source]) => {
  expect(faultsOf({ [path]: source })).toEqual([]);
});

test("refuses a cycle, even one through a type or a late import", () => {
  const files = {
    "cli/a.ts": 'import "./b.ts"; import "./c.ts";',
    "cli/b.ts": 'import type { C } from "./c.ts";',
    "cli/c.ts": "",
  };
  expect(faultsOf(files)).toEqual([]);
  expect(faultsOf({ ...files, "cli/c.ts": 'await import("#cli/a.ts");' })).toEqual([
    "Import cycle: cli/a.ts → cli/b.ts → cli/c.ts → cli/a.ts",
  ]);
});

test("the table allows no cycle between parts", () => {
  expect(cyclesIn(new Map(Object.entries(PARTS).map(([name, { uses }]) => [name, uses])))).toEqual([]);
});
