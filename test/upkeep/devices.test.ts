import { expect, test } from "vitest";
import { failureOf } from "../install/checks.ts";
import { shared } from "../support/shared.ts";
import { localServer } from "./local-server.ts";

const server = shared(localServer);

test("a code pairs another device at its level, which a plain connect does not raise", async () => {
  const { client } = server();
  const { as } = server().newDevice();
  const { code } = await client.json(["device", "pair", "local"]);
  const { deviceId } = await client.json(["connect", "local", "--code", code], as);
  expect(await failureOf(client, ["term", "new", "local", "x"], as)).toMatchObject({ code: "permission_denied" });
  await client.output(["forget", "local"], as);
  expect(await client.json(["connect", "local"], as)).toMatchObject({ deviceId, permission: "read-only" });
  expect(await client.output(["device", "list", "local"])).toMatch(new RegExp(`${deviceId} .* read-only`));
  expect(await client.output(["audit", "local", "--device", deviceId])).toMatch(
    /device\.paired +ok +permission=read-only\n.*terminal\.create +permission_denied +name=x/,
  );
});

test("revoking ends a device's shell at once, and it stays out until its user asks to pair", async () => {
  const { client } = server();
  const { id, as } = await server().pairDevice("full-control");
  await client.output(["term", "new", "local", "kept", "--", "sh", "-c", "echo here; exec cat"]);
  const shell = client.terminal(["shell", "local", "kept"], as);
  await shell.waitForText("here");
  const { code } = await client.json(["device", "pair", "local", "--permission", "full-control"], as);

  await client.output(["device", "revoke", "local", id]);
  await shell.waitForText("device_revoked");
  await client.output(["forget", "local"], as);
  expect(await failureOf(client, ["connect", "local"], as)).toMatchObject({ code: "device_revoked" });
  expect(await failureOf(client, ["connect", "local", "--code", code], as)).toMatchObject({
    code: "pairing_code_invalid",
  });
  expect(await client.json(["connect", "local", "--pair"], as)).toMatchObject({ deviceId: id });
  expect(await client.json(["term", "list", "local"], as)).toMatchObject([{ name: "kept", state: "running" }]);
});

test("a device that pairs again at another level keeps no connection at the old one", async () => {
  const device = await server().pairDevice("full-control");
  using before = await server().hello(device);
  const { code } = await before.call("device.pair", { permission: "read-only" });
  using after = await server().hello({ ...device, code, renew: true });
  expect(after.permission).toBe("read-only");
  expect(await before.caller.closed).toMatchObject({ code: "device_changed", retryable: true });
});

test("a device that revokes itself is answered, and a name that several have is refused", async () => {
  const device = await server().pairDevice("full-control");
  using session = await server().hello(device);
  const [{ name }] = await session.call("device.list", {});
  await expect(session.call("device.revoke", { device: name })).rejects.toMatchObject({ code: "device_ambiguous" });
  await expect(session.call("device.revoke", { device: "d-0" })).rejects.toMatchObject({ code: "device_not_found" });
  expect(await session.call("device.revoke", { device: device.id })).toMatchObject({ isCaller: true });
  expect(await session.caller.closed).toMatchObject({ code: "device_revoked" });
});
