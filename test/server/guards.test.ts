import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { connect } from "node:net";
import { dirname, join } from "node:path";
import Sqlite from "better-sqlite3";
import { execa } from "execa";
import { afterEach, expect, test } from "vitest";
import { WebSocket } from "ws";
import { mirrorState } from "#client/models/mirror.ts";
import { openSession } from "#orchestrator/connection/web-socket.ts";
import { HostStore } from "#orchestrator/hosts/host-store.ts";
import { MAX_FRAME_BYTES } from "#protocol/limits.ts";
import { helloTarget } from "#protocol/session/hello.ts";
import { entitiesOf } from "#protocol/session/projection.ts";
import { PROTOCOL_RANGE } from "#protocol/session/version.ts";
import { createClient } from "../support/client.ts";
import { runtimeOf } from "../support/runtime.ts";
import { shared } from "../support/shared.ts";
import { sshWorld } from "../support/world.ts";

/** A server, and the loopback tunnel to it, which any program on the client's computer can reach. */
const setting = shared(async () => {
  const client = await createClient();
  const tunnel = client.spawn(["--json", "tunnel", "local"]);
  const { port } = JSON.parse(String(await once(tunnel.stdout, "data")));
  const store = new HostStore(client.vibexHome);
  return {
    client,
    port,
    store,
    server: store.read({ target: "local" }).server,
    [Symbol.asyncDispose]: () => client[Symbol.asyncDispose](),
  };
});

const newIdentity = () => new HostStore(join(setting().client.home, randomUUID())).identity();
const stateDir = () => dirname(dirname(setting().server.launcher));

async function hello(credentials = {}) {
  const { port, store, server } = setting();
  const socket = connect(port, "127.0.0.1");
  const session = await openSession(socket, {
    identity: store.identity(),
    serverKey: server.publicKey,
    ...credentials,
  });
  await session.welcome;
  return { caller: session.caller, socket, [Symbol.dispose]: () => session.caller.wire.close() };
}

async function issueCode() {
  const { stdout } = await execa(setting().server.launcher, ["pairing-code"], {
    env: setting().client.env,
    extendEnv: false,
  });
  return JSON.parse(stdout).code;
}

/** Opens a WebSocket, sends this in place of a proof, and gives all that the server says before it hangs up. */
async function stranger(...frames) {
  const socket = new WebSocket(`ws://127.0.0.1:${setting().port}${helloTarget(PROTOCOL_RANGE, "n".repeat(32))}`);
  const heard = [];
  socket.on("error", () => {}).on("message", (data) => heard.push(JSON.parse(Buffer.from(data as Buffer).toString())));
  await once(socket, "open");
  for (const frame of frames) socket.send(frame);
  const code = await new Promise((resolve) => socket.on("close", resolve));
  return { code, heard: heard.map((frame) => frame.error?.code ?? frame.op) };
}

afterEach(async () => {
  using session = await hello();
  await session.caller.call("runtime.status", {});
});

test("a connection that has not proved itself can do nothing, and a silent one is dropped", async () => {
  const silentSocket = connect(setting().port, "127.0.0.1").resume();
  const silent = Promise.all([stranger(), once(silentSocket, "close")]);
  const request = JSON.stringify({ type: "rpc_request", id: 1, method: "runtime.status", input: {} });
  expect((await stranger(request)).heard).toEqual(["challenge", "hello_required"]);
  expect((await stranger("{not json")).heard).toEqual(["challenge", "frame_malformed"]);
  const forged = {
    type: "control",
    op: "proof",
    publicKey: setting().store.identity().publicKey,
    signature: "A".repeat(86),
    name: "x",
  };
  expect((await stranger(JSON.stringify(forged), request)).heard).toEqual(["challenge", "not_paired"]);
  expect((await silent)[0].heard).toEqual(["challenge", "hello_required"]);
});

test("an oversized frame is refused", async () => {
  expect((await stranger(Buffer.alloc(MAX_FRAME_BYTES + 1))).code).toBe(1009);
});

test.each([{ origin: "http://127.0.0.1:8000" }, { host: "rebound.example" }])(
  "a web page is turned away: %j",
  async (headers) => {
    const socket = new WebSocket(`ws://127.0.0.1:${setting().port}${helloTarget(PROTOCOL_RANGE, "n".repeat(32))}`, {
      headers,
    });
    await expect(once(socket, "open")).rejects.toThrow("403");
  },
);

test("a pairing code works once, in time, and is stored only as a hash", async () => {
  await expect(hello({ identity: newIdentity() })).rejects.toMatchObject({ code: "not_paired" });
  const invalid = { code: "pairing_code_invalid", next: expect.stringContaining("device pair") };
  await expect(hello({ identity: newIdentity(), code: "wrong" })).rejects.toMatchObject(invalid);

  const code = await issueCode();
  using _first = await hello({ identity: newIdentity(), code });
  await expect(hello({ identity: newIdentity(), code })).rejects.toMatchObject(invalid);
  for (const file of ["vibex.db", "vibex.db-wal", "logs/server.log"]) {
    expect(await readFile(join(stateDir(), file), "latin1")).not.toContain(code);
  }

  const old = await issueCode();
  new Sqlite(join(stateDir(), "vibex.db")).exec("UPDATE pairingCodes SET expiresAt = expiresAt - 301000").close();
  await expect(hello({ identity: newIdentity(), code: old })).rejects.toMatchObject(invalid);
});

test("the client refuses a server that cannot prove the pinned key", async () => {
  await expect(hello({ serverKey: newIdentity().publicKey })).rejects.toMatchObject({
    code: "server_identity_mismatch",
  });
});

test("ranges that overlap work, and others say which side to update", async () => {
  using _newer = await hello({ range: { min: PROTOCOL_RANGE.max, max: 99 } });
  await expect(hello({ range: { min: 98, max: 99 } })).rejects.toMatchObject({
    code: "protocol_mismatch",
    next: expect.stringContaining("vibex upgrade"),
  });
  await expect(hello({ range: { min: 0, max: 0 } })).rejects.toMatchObject({
    next: expect.stringContaining("this computer"),
  });
});

test("bad input names the field, unknown fields are let through, and a malformed frame ends only its connection", async () => {
  using session = await hello();
  const { caller, socket } = session;
  await expect(caller.call("terminal.create", { name: "a\nb" }, { key: "k" })).rejects.toMatchObject({
    code: "invalid_input",
    message: expect.stringContaining("name:"),
  });
  await expect(caller.call("terminal.create", {})).rejects.toMatchObject({
    message: expect.stringContaining("idempotency key"),
  });
  expect(await caller.call("terminal.list", { fromTheFuture: true })).toEqual([]);
  // A binary WebSocket frame of one byte, with a mask of zeros.
  socket.write(Uint8Array.of(0x82, 0x81, 0, 0, 0, 0, 0xff));
  expect(await caller.closed).toMatchObject({ code: "frame_malformed" });
});

test("a mutation sent again happens once, even to the next server, and a mirror follows it all", async () => {
  await using world = await sshWorld();
  await using runtime = runtimeOf(world);
  let names;
  using _mirror = mirrorState(runtime, (projection) => {
    names = entitiesOf(projection, "terminals").map(({ name }) => name);
  });
  const create = () => runtime.call("terminal.create", { command: ["cat"] }, { key: "the-same" });
  const [first, second] = await Promise.all([create(), create()]);
  await world.account.exec(`kill -9 ${(await runtime.ready()).status.pids.server}`);
  expect([second, await create()]).toEqual([first, first]);
  await expect.poll(() => names).toEqual(["shell"]);
  await runtime.call("terminal.rename", { terminal: first.id, name: "renamed" });
  await expect.poll(() => names).toEqual(["renamed"]);
  await runtime.call("terminal.close", { terminal: first.id });
  await expect.poll(() => names).toEqual([]);
});

test("a call past its deadline is answered with an error", async () => {
  const { client } = setting();
  await client.output(["term", "new", "local", "stubborn", "--", "sh", "-c", "trap '' HUP; echo ready; sleep 100"]);
  await expect.poll(() => client.output(["term", "read", "local", "stubborn"])).toContain("ready");
  using session = await hello();
  const closing = session.caller.call("terminal.close", { terminal: "stubborn" }, { key: "slow", deadlineMs: 20 });
  await expect(closing).rejects.toMatchObject({ code: "deadline_exceeded" });
});
