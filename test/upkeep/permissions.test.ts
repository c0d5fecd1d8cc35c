import { randomUUID } from "node:crypto";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import * as z from "zod";
import { contract } from "#protocol/contract.ts";
import { PERMISSIONS } from "#protocol/session/permission.ts";
import { closedPort } from "../support/proxy.ts";
import { shared } from "../support/shared.ts";
import { localServer } from "./local-server.ts";

const server = shared(localServer);
beforeAll(async () => {
  using owner = await server().hello();
  await mkdir(join(server().client.home, "app"));
  await owner.call("project.add", { path: "app", init: true });
  await owner.call("workspace.create", { project: "app", name: "app" });
});
const port = await closedPort();
const entries = [
  ...Object.entries(contract.methods).map(([name, entry]) => ({ name, ...entry, isMethod: true })),
  ...Object.entries(contract.attachments).map(([name, entry]) => ({ name, ...entry, isMethod: false })),
];
/** Written out, so that a wrong level in the contract does not make its own test pass. */
const MAY_USE = {
  "read-only": ["read-only"],
  "approve-only": ["read-only", "approve-only"],
  "full-control": ["read-only", "approve-only", "full-control"],
};

/** The least input that a schema takes. Its names name nothing, so a handler that is reached finds little to do. */
function example(schema, field = "") {
  const { type, properties, required = [], items, minItems = 0, minimum = 0, anyOf, oneOf } = schema;
  if (anyOf ?? oneOf) return example((anyOf ?? oneOf)[0], field);
  if (schema.enum || "const" in schema) return schema.const ?? schema.enum[0];
  if (type === "object") return Object.fromEntries(required.map((name) => [name, example(properties[name], name)]));
  if (type === "array") return Array.from({ length: minItems }, () => example(items));
  if (field === "port") return port;
  return { string: "no-such-thing", integer: Math.max(0, minimum), number: 1, boolean: false, null: null }[
    [type].flat()[0]
  ];
}

/** Gives the error's code, or `served`. An attachment that is open and silent has been served. */
async function attempt(caller, { name, input: schema, isMethod, permission }): Promise<string> {
  const input = example(z.toJSONSchema(schema, { io: "input" }));
  // The files of the home workspace need full control.
  if (permission === "read-only") input.workspace = "app";
  expect(schema.safeParse(input).error, name).toBeUndefined();
  try {
    if (isMethod) await caller.call(name, input, { key: randomUUID() });
    else {
      using stream = caller.attach(name, input);
      // A refusal comes at once, so before the answer to the second of two later calls.
      const later = caller.call("runtime.status", {}).then(() => caller.call("runtime.status", {}));
      await Promise.race([stream[Symbol.asyncIterator]().next(), later]);
      await later;
    }
    return "served";
  } catch (error) {
    return error.code;
  }
}

test("below full control, the one change that a device can make is to answer an agent", () => {
  const lesser = entries.filter(({ permission }) => permission !== "full-control");
  const changes = lesser.filter((entry) => "mutates" in entry && entry.mutates);
  expect(changes.map(({ name, permission }) => [name, permission])).toEqual([["agent.answer", "approve-only"]]);
});

test.each(PERMISSIONS)("a %s device is served what its level allows and refused all else", async (level) => {
  const device = await server().pairDevice(level);
  using session = await server().hello(device);
  const refused = [];
  for (const entry of entries) {
    const outcome = await attempt(session.caller, entry);
    expect(["internal", "method_unknown", "connection_lost", undefined], entry.name).not.toContain(outcome);
    if (outcome === "permission_denied") refused.push(entry.name);
  }
  const forbidden = entries.filter(({ permission }) => !MAY_USE[level].includes(permission)).map(({ name }) => name);
  expect(refused).toEqual(forbidden);

  const audit = await session.call("audit.list", { device: device.id, limit: 1000 });
  const recorded = audit.filter(({ outcome }) => outcome === "permission_denied").map(({ action }) => action);
  expect(recorded.toReversed()).toEqual(forbidden);
});

test("the files of the home folder, where keys lie, need full control", async () => {
  using session = await server().hello(await server().pairDevice("approve-only"));
  const read = (input) => session.call("file.readText", input).catch(({ code }) => code);
  expect(await read({ path: ".ssh/id_ed25519" })).toBe("permission_denied");
  expect(await read({ workspace: "app", path: "../.ssh/id_ed25519" })).toBe("outside_workspace");
});

test.each(["not_paired", "device_revoked"])("every request sent behind a proof that fails gets %s", async (code) => {
  using owner = await server().hello();
  const device = code === "not_paired" ? server().newDevice() : await server().pairDevice("full-control");
  if ("id" in device) await owner.call("device.revoke", { device: String(device.id) });
  const before = await owner.call("audit.list", { limit: 1 });
  for (const entry of entries) {
    const { caller, welcome } = await server().dial(device);
    const [outcome] = await Promise.all([attempt(caller, entry), expect(welcome).rejects.toMatchObject({ code })]);
    expect(outcome, entry.name).toBe(code);
  }
  expect(await owner.call("audit.list", { limit: 1 })).toEqual(before);
});

test.each(["read-only", "approve-only"] as const)(
  "a %s viewer cannot open, type in or resize a terminal",
  async (level) => {
    using owner = await server().hello();
    using viewer = await server().hello(await server().pairDevice(level));
    await owner.call("terminal.create", { name: level, command: ["cat"] });
    const outcome = async (terminal, act = (_stream) => {}) => {
      using stream = viewer.caller.attach("terminal.view", { terminal, viewer: "v", create: true });
      act(stream);
      return await Array.fromAsync(stream).catch(({ code }) => code);
    };
    expect(await outcome("new")).toBe("terminal_not_found");
    expect(await outcome(level, (stream) => stream.write(Buffer.from("forbidden\n")))).toBe("permission_denied");
    const resize = { type: "resize", size: { cols: 10, rows: 10 } };
    expect(await outcome(level, (stream) => stream.send(resize))).toBe("permission_denied");

    await owner.call("terminal.send", { terminal: level, text: "allowed\n" });
    const screen = async () => (await viewer.call("terminal.read", { terminal: level })).text.trim();
    await expect.poll(screen).toBe("allowed\nallowed");
  },
);
