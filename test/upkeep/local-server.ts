import { randomUUID } from "node:crypto";
import { connect } from "node:net";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { openSession } from "#orchestrator/connection/web-socket.ts";
import { HostStore } from "#orchestrator/hosts/host-store.ts";
import type { Permission } from "#protocol/session/permission.ts";
import { createClient } from "../support/client.ts";

/** A running `local` runtime in a home of its own, and ways for further devices to reach it. */
export async function localServer() {
  await using stack = new AsyncDisposableStack();
  const client = stack.use(await createClient());
  await client.output(["connect", "local"]);
  const store = new HostStore(client.vibexHome);
  const known = () => store.read({ target: "local" }).server;
  const stateDir = dirname(dirname(known().launcher));

  /** A session that the server has not yet welcomed or refused. */
  const dial = (credentials = {}) =>
    openSession(connect(known().socket), { identity: store.identity(), serverKey: known().publicKey, ...credentials });

  async function hello(credentials = {}) {
    const { caller, welcome } = await dial(credentials);
    const call: typeof caller.call = (method, input) => caller.call(method, input, { key: randomUUID() });
    return { ...(await welcome), caller, call, [Symbol.dispose]: () => caller.wire.close() };
  }

  /** Another client of the same account: `as` runs the CLI as it. */
  function newDevice() {
    const home = join(client.home, randomUUID());
    return { identity: new HostStore(home).identity(), as: { env: { VIBEX_HOME: home } } };
  }

  async function pairDevice(permission: Permission) {
    using owner = await hello();
    const device = newDevice();
    using paired = await hello({ ...device, ...(await owner.call("device.pair", { permission })) });
    return { ...device, id: paired.deviceId };
  }

  const owned = stack.move();
  return {
    client,
    stateDir,
    database: join(stateDir, "vibex.db"),
    dial,
    hello,
    newDevice,
    pairDevice,
    /** Stops the server alone. The keeper and its work go on. */
    stop: () => execa(known().launcher, ["stop"], { env: client.env, extendEnv: false }),
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}
