import { expect, test } from "vitest";
import { boundaryFaults } from "./boundaries.ts";

test.for([
  ["protocol/a.ts", 'import "node:fs";'],
  ["protocol/a.ts", 'import type { Link } from "#tunnels/link.ts";'],
  ["tunnels/a.ts", 'export * from "#protocol/installation/manifest.ts";'],
  ["tunnels/wsl/a.ts", 'export { x } from "../../orchestrator/x.ts";'],
  ["orchestrator/a.ts", 'await import("#server-bundle/layout.ts");'],
  ["orchestrator/a.ts", 'import "#protocol/../server-bundle/layout.ts";'],
  ["server-bundle/a.ts", 'type T = import("#client/connection/progress.ts").Step;'],
  ["server-bundle/a.ts", 'import "#test/support/hosts.ts";'],
  ["desktop/host/a.ts", 'import { app } from "electron";'],
  ["desktop/renderer/a.tsx", 'import "../host/a.ts"; export const a = <p />;'],
  ["desktop/stray.ts", ""],
])("refuses, in %s, %s", ([path, source]) => {
  expect(boundaryFaults(path, source)).toEqual([expect.stringContaining(path)]);
});

test.for([
  ["protocol/a.ts", 'import "zod"; import "./b.ts"; // import "node:fs"'],
  ["tunnels/wsl/a.ts", 'import "#protocol/errors.ts"; import "../link.ts"; import "node:net";'],
  ["desktop/electron/a.ts", 'import "electron"; import "../host/a.ts";'],
])("allows, in %s, %s", ([path, source]) => {
  expect(boundaryFaults(path, source)).toEqual([]);
});
