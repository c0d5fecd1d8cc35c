import { createHash } from "node:crypto";
import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { GenericContainer, Wait } from "testcontainers";
import { expect, test } from "vitest";
import { createClient } from "#test/support/client.ts";
import { baseImage, buildImage, imageOnce } from "#test/support/images.ts";
import { Machine } from "#test/support/machine.ts";
import { runLabels } from "#test/support/run.ts";
import { Person, whoAmI } from "./person.ts";

async function startBareMachine() {
  const context = join(import.meta.dirname, "no-sshd");
  const recipe = createHash("sha256").update(await readFile(join(context, "Dockerfile")));
  const image = await imageOnce(`vibex-test-no-sshd:${recipe.digest("hex").slice(0, 12)}`, async (tag) => {
    await buildImage(tag, join(context, "Dockerfile"), { BASE: await baseImage("bookworm") });
  });
  const nothingToWaitFor = Wait.forSuccessfulCommand("true");
  const description = new GenericContainer(image).withLabels(runLabels()).withExposedPorts(22);
  const container = await description.withWaitStrategy(nothingToWaitFor).start();
  return Object.assign(new Machine(container, {}), { port: container.getMappedPort(22) });
}

test("the pasted script gives a host with no sshd a login, whose fingerprint it prints", async () => {
  await using client = await createClient();
  await using machine = await startBareMachine();
  const admin = { user: "admin", cwd: "/home/admin" };
  expect((await machine.tryExec("command -v sshd")).exitCode).not.toBe(0);
  await machine.writeFile(".ssh/authorized_keys", "# no newline", admin);
  await client.addConfig(`Host *\n HostName 127.0.0.1\n Port ${machine.port}\n IdentityFile ${client.keyFile}`);

  const script = await client.output(["bootstrap"]);
  const terminal = client.terminalOf("docker", ["exec", "-it", "-u", "admin", machine.id, "bash"], {
    cols: 200,
    env: { DOCKER_HOST: process.env.DOCKER_HOST },
  });
  await terminal.waitForText("admin@");
  terminal.type(script.replaceAll("\n", "\r"));
  await terminal.waitForText("vibex shell admin@ADDRESS");
  const prompter = new Person(true);
  expect(await whoAmI({ client, alias: "admin@bare" }, { prompter })).toMatchObject({ user: "admin" });
  expect(terminal.text()).toContain(prompter.hostKeys[0]?.fingerprint);

  // cloud-init runs the block under `runcmd` with sh, as root.
  const [head, block = ""] = (await client.output(["bootstrap", "--cloud-init"])).split("  - |\n");
  expect(head).toBe("#cloud-config\nruncmd:\n");
  expect(await machine.exec(block.replace(/^ {4}/gm, ""))).toContain("authorized for admin");
  const authorized = await machine.exec("cat .ssh/authorized_keys", admin);
  expect(authorized).toBe(`# no newline\n${(await client.publicKey()).trim()}`);
  expect(await machine.exec("cmp /etc/ssh/sshd_config /usr/share/openssh/sshd_config; ls /etc/ssh/sshd_config.d")).toBe(
    "",
  );

  const stranger = await machine.tryExec(await client.output(["bootstrap", "--user", "$(touch /tmp/ran)"]));
  expect(stranger).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("no account named $(touch /tmp/ran)"),
  });
});

test("a private key is never printed", async () => {
  await using client = await createClient();
  const line = (await client.publicKey()).trim();
  await writeFile(`${client.keyFile}.pub`, `\uFEFF${line}\r\n`);
  expect(await client.output(["bootstrap", "--key", client.keyFile])).toContain(`'${line}'`);
  await rm(`${client.keyFile}.pub`);
  const refused = await client.run(["bootstrap", "--key", client.keyFile]);
  expect(refused).toMatchObject({ exitCode: 1, stdout: "", stderr: expect.stringContaining("is a private key") });
});
