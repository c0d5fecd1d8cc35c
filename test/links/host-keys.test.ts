import { readFile, writeFile } from "node:fs/promises";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { startHost } from "#test/support/host.ts";
import { shared } from "#test/support/shared.ts";
import { type SshWorld, sshWorld } from "#test/support/world.ts";
import { logIn, Person, transports, whoAmI } from "./person.ts";
import { makeKey } from "./test-agent.ts";

const host = shared(() => startHost());
const name = () => `[127.0.0.1]:${host().port}`;
const untrusted = (options = {}) => sshWorld({ host: host(), trust: false, options });
const onFile = ({ client }: SshWorld) => readFile(client.knownHostsFile, "utf8");
const file = ({ client }: SshWorld, text: string) => writeFile(client.knownHostsFile, text);
const otherKey = async ({ client }: SshWorld) => readFile(`${await makeKey(client.home, "other")}.pub`, "utf8");

describe.each(transports)("over %s", (transport) => {
  test("shows a new key's fingerprint, and saves the key only on a yes, in a form that ssh finds", async () => {
    await using world = await untrusted({ HashKnownHosts: "yes" });
    // ssh itself may append to a last line that has no newline.
    const before = transport === "ssh2" ? "# no newline" : "# a comment\n";
    await file(world, before);
    for (const prompter of [new Person(), new Person(false)])
      await expect(logIn(world, { transport, prompter })).rejects.toMatchObject({ code: "host_key_untrusted" });
    expect(await onFile(world)).toBe(before);

    const prompter = new Person(true);
    await whoAmI(world, { transport, prompter });
    const fingerprint = (await host().exec("ssh-keygen -lf /etc/ssh/ssh_host_ed25519_key.pub")).split(" ")[1];
    expect(prompter.hostKeys).toEqual([{ host: name(), keyType: expect.stringMatching(/ed25519/i), fingerprint }]);
    expect(await onFile(world)).not.toContain("127.0.0.1");
    const found = await execa("ssh-keygen", ["-F", name(), "-f", world.client.knownHostsFile]);
    expect(found.stdout).toContain(await host().hostKey());
  });

  test("prefers the type of key that is in known_hosts, under a hashed name", async () => {
    await using world = await untrusted();
    await file(world, `${name()} ${await host().hostKey("rsa")}\n`);
    await execa("ssh-keygen", ["-H", "-f", world.client.knownHostsFile]);
    expect(await whoAmI(world, { transport })).toMatchObject({ kind: transport });
  });

  test("stops at a changed key, even when it would accept a new one", async () => {
    await using world = await untrusted({ StrictHostKeyChecking: "accept-new" });
    await file(world, `# first\r\n${name()} ${await otherKey(world)}`);
    await expect(logIn(world, { transport, prompter: new Person(true), reconnecting: true })).rejects.toMatchObject({
      code: "host_key_changed",
      retryable: false,
      detail: expect.stringMatching(/SHA256:\S{43}\n.*known_hosts:2$/),
      next: expect.stringContaining(`-R "${name()}"`),
    });
  });

  test("stops at a revoked key", async () => {
    await using world = await untrusted();
    const key = await host().hostKey();
    await file(world, `${name()} ${key}\n@revoked * ${key}\n`);
    await expect(logIn(world, { transport })).rejects.toMatchObject({ code: "host_key_revoked", retryable: false });
  });

  test("looks under HostKeyAlias, with wildcards and negation, and never asks when checking is strict", async () => {
    await using world = await untrusted({ HostKeyAlias: "box.lab", StrictHostKeyChecking: "yes" });
    const key = await host().hostKey();
    await file(world, `${name()} ${key}\n*.lab,!b?x.lab ${key}\n`);
    const prompter = new Person(true);
    await expect(logIn(world, { transport, prompter })).rejects.toMatchObject({ code: "host_key_untrusted" });
    await file(world, `other,*.lab ${key}\n`);
    await whoAmI(world, { transport, prompter });
    expect(prompter.hostKeys).toEqual([]);
  });

  test("learns the host's other keys under UpdateHostKeys, once", async () => {
    await using world = await untrusted({ UpdateHostKeys: "yes", StrictHostKeyChecking: "accept-new" });
    await whoAmI(world, { transport });
    await whoAmI(world, { transport });
    const keys = await Promise.all((["ed25519", "rsa", "ecdsa"] as const).map((type) => host().hostKey(type)));
    expect((await onFile(world)).trim().split("\n").sort()).toEqual(keys.map((key) => `${name()} ${key}`).sort());
  });
});

test("leaves a host under a certificate authority to the system's ssh", async () => {
  await using world = await untrusted();
  await file(world, `@cert-authority * ${await otherKey(world)}${name()} ${await host().hostKey()}\n`);
  expect(await whoAmI(world)).toMatchObject({ kind: "ssh" });
});
