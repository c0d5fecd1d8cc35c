import { chmod, readFile, rm } from "node:fs/promises";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { VibexError } from "#protocol/errors.ts";
import { startHost } from "#test/support/host.ts";
import { shared } from "#test/support/shared.ts";
import { type SshWorld, sshWorld } from "#test/support/world.ts";
import { logIn, Person, transports, whoAmI } from "./person.ts";
import { makeKey, startAgent } from "./test-agent.ts";

const sshdConfig = `KbdInteractiveAuthentication yes
TrustedUserCAKeys /etc/ssh/user-authorities
Match User two-factor-*
  AuthenticationMethods publickey,keyboard-interactive
Match User password-first-*
  AuthenticationMethods password,publickey
Match User password-only-*
  AuthenticationMethods password
  MaxAuthTries 4
Match User one-attempt-*
  AuthenticationMethods password
  MaxAuthTries 1
Match User *
  KbdInteractiveAuthentication yes
  AuthenticationMethods publickey`;
// Without the delay after a wrong password.
const files = { "/etc/pam.d/common-auth": "auth required pam_unix.so nodelay\n" };
const host = shared(() => startHost({ sshdConfig, files }));
const password = "pass wörd $1";

async function useKey({ client, account }: SshWorld, file: string, more = ""): Promise<void> {
  await host().authorize(account, await readFile(`${file}.pub`, "utf8"));
  await client.addConfig(`Host *\n  IdentityFile ${file}\n${more}`);
}

async function failuresOf({ account }: SshWorld): Promise<number> {
  return (await host().log()).split(`Failed password for ${account.name} `).length - 1;
}

describe.each(transports)("over %s", (transport) => {
  const keyless = () => sshWorld({ host: host(), authorize: false, options: { IdentityFile: undefined } });
  const withPassword = (kind: string) =>
    sshWorld({ host: host(), account: { name: `${kind}-${transport}`, password } });

  test("lists what it tried when the login is refused, and asks for nothing that the host does not take", async () => {
    await using world = await sshWorld({ host: host(), authorize: false });
    const detail = expect.stringContaining(transport === "ssh2" ? `${world.client.keyFile}: refused` : "(publickey)");
    await expect(logIn(world, { transport })).rejects.toMatchObject({
      code: "login_refused",
      retryable: false,
      detail,
    });
  });

  test("offers first the one of eight keys in the agent that the config names", async () => {
    await using world = await keyless();
    const { home } = world.client;
    const wrong = await Promise.all([1, 2, 3, 4, 5, 6, 7].map((number) => makeKey(home, `wrong${number}`)));
    const right = await makeKey(home, "right", "-t", "rsa", "-b", "2048");
    await using agent = await startAgent(home, ...wrong, right);
    await rm(right);
    await host().authorize(world.account, await readFile(`${right}.pub`, "utf8"));
    await world.client.addConfig(`Host *\n  IdentityAgent ${agent.socket}`);
    const detail = expect.stringContaining("Too many authentication failures");
    await expect(logIn(world, { transport })).rejects.toMatchObject({ code: "login_refused", detail });

    await world.client.addConfig(`Host *\n  IdentitiesOnly yes\n  IdentityFile ${right}.pub`);
    expect(await whoAmI(world, { transport })).toMatchObject({ user: world.account.name });
  });

  test("skips keys that are damaged, exposed or unwanted, with no question", async () => {
    await using world = await keyless();
    const { home } = world.client;
    const exposed = await makeKey(home, "exposed");
    await chmod(exposed, 0o644);
    const unwanted = await makeKey(home, "unwanted", "-N", "phrase");
    const list = [world.client.configFile, exposed, unwanted].map((file) => `  IdentityFile ${file}\n`);
    await world.client.addConfig(`Host *\n${list.join("")}`);
    await useKey(world, await makeKey(home, "good", "-t", "ecdsa", "-m", "PEM"));
    const prompter = new Person();
    expect(await whoAmI(world, { transport, prompter })).toMatchObject({ user: world.account.name });
    expect(prompter.questions).toEqual([]);
  });

  test("asks again after a wrong passphrase, and not on a reconnect", async () => {
    await using world = await keyless();
    await useKey(world, await makeKey(world.client.home, "locked", "-N", "open sesame", "-a", "1"));
    await expect(logIn(world, { transport })).rejects.toMatchObject({ code: "answer_needed" });
    const secrets = new Map<string, string>();
    const prompter = new Person("wrong", "open sesame");
    await whoAmI(world, { transport, prompter, secrets });
    await whoAmI(world, { transport, prompter, secrets, reconnecting: true });
    const question = { host: world.alias, prompt: expect.stringMatching(/passphrase.*locked/), secret: true };
    expect(prompter.questions).toEqual([question, question]);
  });

  test("keeps a password that worked, sends none that was not typed, and never retries a refusal", async () => {
    await using world = await withPassword("password-only");
    const secrets = new Map<string, string>();
    await expect(logIn(world, { transport })).rejects.toMatchObject({ code: "answer_needed", retryable: false });
    const cancelling = new Person(new VibexError("cancelled"));
    await expect(logIn(world, { transport, prompter: cancelling })).rejects.toMatchObject({ code: "cancelled" });
    await whoAmI(world, { transport, secrets, prompter: new Person("wrong", password) });
    await whoAmI(world, { transport, secrets, reconnecting: true });
    expect(await failuresOf(world)).toBe(1);
    expect(await host().log()).not.toContain(`Failed none for ${world.account.name} `);

    await host().exec(`echo ${world.account.name}:changed | chpasswd`);
    const refused = logIn(world, { transport, secrets, prompter: new Person("a", "b") });
    await expect(refused).rejects.toMatchObject({ code: "login_refused", retryable: false });
    expect([...secrets]).toEqual([]);
  });

  test("answers a second factor after a key from the agent", async () => {
    await using world = await withPassword("two-factor");
    await using agent = await startAgent(world.client.home, world.client.keyFile);
    await world.client.addConfig(`Host *\n  IdentityAgent ${agent.socket}`);
    const prompter = new Person(password);
    expect(await whoAmI(world, { transport, prompter })).toMatchObject({ user: world.account.name });
    expect(prompter.questions).toMatchObject([{ prompt: expect.stringMatching(/Password:$/), secret: true }]);
  });

  test("offers the key after the password where the host wants that order", async () => {
    await using world = await withPassword("password-first");
    expect(await whoAmI(world, { transport, prompter: new Person(password) })).toMatchObject({ kind: transport });
  });
});

test("gets in where the host allows one attempt, and not with a key", async () => {
  await using world = await sshWorld({ host: host(), account: { name: "one-attempt-1", password } });
  expect(await whoAmI(world, { prompter: new Person(password) })).toMatchObject({ user: world.account.name });
});

test("takes a certificate, on disk or in the agent, through the system's ssh", async () => {
  await using world = await sshWorld({ host: host(), authorize: false });
  const { home, keyFile } = world.client;
  const authority = await makeKey(home, "authority");
  await host().writeFile("/etc/ssh/user-authorities", await readFile(`${authority}.pub`));
  await execa("ssh-keygen", ["-q", "-s", authority, "-I", "test", "-n", world.account.name, `${keyFile}.pub`]);
  expect(await whoAmI(world)).toEqual({ kind: "ssh", user: world.account.name });

  await using agent = await startAgent(home, keyFile);
  await rm(`${keyFile}-cert.pub`);
  await world.client.addConfig(`Host *\n  IdentityAgent ${agent.socket}`);
  expect(await whoAmI(world)).toEqual({ kind: "ssh", user: world.account.name });
});
