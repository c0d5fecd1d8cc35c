import { execa } from "execa";
import { expect, test } from "vitest";
import type { SshWorld } from "./world.ts";
import { sshWorld } from "./world.ts";

async function ssh({ client, alias }: SshWorld, command: string) {
  const options = { env: client.env, extendEnv: false, stdin: "ignore" } as const;
  return (await execa("ssh", ["-F", client.configFile, "-o", "BatchMode=yes", alias, command], options)).stdout;
}

test.for(["debian11", "debian12", "debian13", "busybox"] as const)(
  "%s lets plain ssh in, and has nothing to help an install along",
  async (image) => {
    await using world = await sshWorld({ host: { image } });
    const tools = 'for tool in node curl cc gcc python3 tar; do command -v "$tool" >/dev/null && echo "$tool"; done';
    expect(await ssh(world, tools)).toBe("tar");
    const loaders = await world.host.tryExec("ls /lib*/ld-*");
    expect(loaders.stdout === "").toBe(image === "busybox");
  },
);

test("a restart ends every process, and keeps the files, the port and the host key", async () => {
  await using world = await sshWorld();
  await world.account.writeFile("notes/kept", "still here");
  await world.host.copyIn(import.meta.dirname, "/srv");
  expect(await world.host.exec("ls /srv/support")).toContain("hosts.test.ts");
  const terminal = world.client.terminalOf("ssh", ["-F", world.client.configFile, world.alias]);
  await terminal.waitForText("$");
  terminal.type("setsid sleep 1000 & echo $((6 * 7))\r");
  await terminal.waitForText(/42$/m);
  await world.host.restart();
  expect((await terminal.exited).exitCode).toBe(255);
  expect(await ssh(world, "cat notes/kept; pgrep -x sleep; true")).toBe("still here");
  await world.host.configureSshd("ForceCommand echo forced");
  expect(await ssh(world, "true")).toBe("forced");
});
