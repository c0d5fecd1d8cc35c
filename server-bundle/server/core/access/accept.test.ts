import { generateKeyPairSync, randomBytes, sign } from "node:crypto";
import { duplexPair } from "node:stream";
import pino from "pino";
import { expect, onTestFinished, test } from "vitest";
import { transcriptText } from "#protocol/session/hello.ts";
import { PROTOCOL_RANGE } from "#protocol/session/version.ts";
import { Caller } from "#protocol/wire/caller.ts";
import { socketTransport } from "#protocol/wire/transport.ts";
import { openDatabase } from "../../storage/database.ts";
import { dispatch } from "../dispatch.ts";
import { Events } from "../events.ts";
import { Mutations } from "../mutations.ts";
import { accept } from "./accept.ts";
import { Audit } from "./audit.ts";
import { Devices } from "./devices.ts";
import { claimIdentity } from "./identity.ts";

/** A server with one handler, and a client that has sent its proof over a plain byte stream. */
async function sayHello({ withCode }: { withCode: boolean }) {
  const database = openDatabase(":memory:");
  const log = pino({ enabled: false });
  const foundation = { database, log, layout: {}, events: new Events(1), audit: new Audit(database, log) };
  const [identity, devices, mutations] = [claimIdentity(database), new Devices(foundation), new Mutations(database)];
  const status = () => ({ version: "1.2.3" });
  const serviceFor = (device) => dispatch(foundation, { "runtime.status": status }, mutations, device);

  const [near, far] = duplexPair();
  const transport = socketTransport(near);
  onTestFinished(() => transport.close());
  const nextFrame = () =>
    new Promise((resolve) => {
      transport.listener = { frame: (frame) => resolve(JSON.parse(frame)), closed() {} };
    });

  const clientNonce = randomBytes(24).toString("base64url");
  const challenge = nextFrame();
  const admission = { ...foundation, identity, devices, status, serviceFor };
  accept(socketTransport(far), { ...PROTOCOL_RANGE, nonce: clientNonce }, admission);
  const { revision, nonce: serverNonce } = await challenge;

  const { privateKey } = generateKeyPairSync("ed25519");
  const text = transcriptText("client", { revision, serverKey: identity.publicKey, serverNonce, clientNonce });
  const proof = {
    publicKey: privateKey.export({ format: "jwk" }).x,
    signature: sign(null, Buffer.from(text), privateKey).toString("base64url"),
    name: "phone",
    code: withCode ? devices.issueCode("read-only").code : undefined,
  };
  const answer = nextFrame();
  transport.send(JSON.stringify({ type: "control", op: "proof", ...proof }));
  return { answer: await answer, transport, devices, audit: foundation.audit };
}

test("a client on a plain byte stream is paired, served at its permission level, and audited", async () => {
  const { answer, transport, audit } = await sayHello({ withCode: true });
  expect(answer).toMatchObject({ op: "welcome", welcome: { permission: "read-only" } });

  using caller = new Caller(transport);
  expect(await caller.call("runtime.status", {})).toEqual({ version: "1.2.3" });
  await expect(caller.call("terminal.create", {}, { key: "k" })).rejects.toMatchObject({ code: "permission_denied" });
  expect(audit.list({ limit: 10 })).toMatchObject([
    { deviceName: "phone", action: "terminal.create", outcome: "permission_denied" },
    { deviceName: "phone", action: "device.paired", outcome: "ok" },
  ]);
});

test("a client that is not paired is told so, and is not served", async () => {
  const { answer, devices } = await sayHello({ withCode: false });
  expect(answer).toMatchObject({ op: "goodbye", error: { code: "not_paired" } });
  expect(devices.connections.size).toBe(0);
});
