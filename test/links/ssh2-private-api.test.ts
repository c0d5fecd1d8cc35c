// Guards the private parts of ssh2 that tunnels/ssh/builtin/ssh2-private-api.ts uses. What each of them is for has a test of
// its own: the login in logins.test.ts and waiting-hosts.test.ts, SendEnv in config.test.ts, and keepalives in
// network.test.ts.
import { Duplex } from "node:stream";
import ssh2 from "ssh2";
import { expect, test } from "vitest";
import { sshWorld } from "#test/support/world.ts";
import { whoAmI } from "./person.ts";

/** The number of parameters that each of these functions declares, or undefined where there is no such function. */
function parameterCounts(owner: unknown, names: readonly string[]): Record<string, number | undefined> {
  const members = owner as Record<string, unknown>;
  return Object.fromEntries(
    names.map((name) => [name, typeof members[name] === "function" ? members[name].length : undefined]),
  );
}

test("ssh2 still has the private functions that we call or replace, with the same parameters", () => {
  const sock = new Duplex({ read() {}, write: (_chunk, _encoding, done) => done() });
  const client = new ssh2.Client().on("error", () => {}).connect({ sock, username: "nobody", readyTimeout: 0 });
  const protocol: unknown = Reflect.get(client, "_protocol");
  const expected: [owner: unknown, counts: Record<string, number>][] = [
    [client, { _resetKA: 0 }],
    [protocol, { authNone: 1, authPK: 4, authPassword: 3, authKeyboard: 1, authInfoRes: 1, env: 4, exec: 3 }],
    [
      (protocol as { _handlers: unknown })._handlers,
      {
        SERVICE_ACCEPT: 2,
        EXT_INFO: 2,
        USERAUTH_FAILURE: 3,
        USERAUTH_PK_OK: 1,
        USERAUTH_PASSWD_CHANGEREQ: 2,
        USERAUTH_INFO_REQUEST: 4,
        GLOBAL_REQUEST: 4,
      },
    ],
  ];
  const found = expected.map(([owner, counts]) => parameterCounts(owner, Object.keys(counts)));
  sock.destroy();
  expect(found).toEqual(expected.map(([, counts]) => counts));
});

test("the host is asked to prove its other keys only while they are missing from known_hosts", async () => {
  const options = { UpdateHostKeys: "yes", StrictHostKeyChecking: "accept-new" };
  await using world = await sshWorld({ host: { sshdConfig: "LogLevel DEBUG1" }, trust: false, options });
  const proofs = async () => (await world.host.log()).split("rtype hostkeys-prove-00@openssh.com").length - 1;
  const sessions = async () => (await world.host.log()).split("Starting session").length - 1;
  for (const logins of [1, 2]) {
    await whoAmI(world, { transport: "ssh2" });
    await expect.poll(sessions).toBe(logins);
    expect(await proofs()).toBe(1);
  }
});

test("sshd reads the messages that only acknowledge its own as SSH_MSG_IGNORE", async () => {
  await using world = await sshWorld({ host: { sshdConfig: "LogLevel DEBUG3" } });
  await whoAmI(world, { transport: "ssh2" });
  await expect.poll(() => world.host.log()).toContain("Received SSH2_MSG_IGNORE");
});
