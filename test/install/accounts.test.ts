import { describe, expect, test } from "vitest";
import { startHost } from "#test/support/host.ts";
import type { Account, AccountOptions } from "#test/support/machine.ts";
import { shared } from "#test/support/shared.ts";
import { sshWorld } from "#test/support/world.ts";
import { expectWorkingTerminal, failureOf, INSTALL_DIR, terminalNamed } from "./checks.ts";

const host = shared(() =>
  startHost({
    tmpfs: {
      "/noexec": "rw,noexec,mode=755",
      "/small": "rw,exec,size=20m,mode=755",
      "/few-inodes": "rw,exec,nr_inodes=40,mode=755",
      "/fills": "rw,exec,size=200m,mode=755",
    },
    sshdConfig: [
      "Subsystem sftp internal-sftp -d /tmp",
      "Match User no-forwarding\n  AllowTcpForwarding no",
      "Match User one-session\n  DisableForwarding yes\n  MaxSessions 1",
      "Match User sftp-only\n  ForceCommand internal-sftp",
      "Match User forced\n  ForceCommand /bin/true",
      "Match all",
    ].join("\n"),
  }),
);

const worldOf = (account: AccountOptions = {}) => sshWorld({ host: host(), account });

async function prependToBashrc(account: Account, lines: string) {
  await account.writeFile(".bashrc", `${lines}\n${await account.exec("cat .bashrc")}\n`);
}

async function addCommands(account: Account, scripts: Record<string, string>) {
  for (const [name, script] of Object.entries(scripts)) {
    await account.writeFile(`bin/${name}`, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  await prependToBashrc(account, "PATH=$HOME/bin:$PATH");
}

async function expectNothingInstalled(account: Account) {
  expect(await account.exec(`find ${INSTALL_DIR} 2>/dev/null || true`)).toBe("");
}

describe("login shells and startup files", () => {
  test.each([
    { shell: "tcsh", file: ".cshrc" },
    { shell: "fish", file: ".config/fish/config.fish" },
    { shell: "zsh", file: ".zshenv" },
  ])("$shell, with a startup file that prints", async ({ shell, file }) => {
    await using world = await worldOf({ shell });
    await world.account.writeFile(file, "printf Welcome\n");
    await expectWorkingTerminal(world.client, world.alias);
  });

  test("noise, a `read` and variables that would break Node, on a host that forwards nothing", async () => {
    await using world = await worldOf({ name: "no-forwarding" });
    const { account, client, alias } = world;
    await prependToBashrc(
      account,
      String.raw`printf '\033[32mWelcome\033[0m'; echo careful >&2
      case $- in *i*) ;; *) read -r answer ;; esac
      export NODE_OPTIONS='--require /missing.js' LD_LIBRARY_PATH=$HOME/lib state=mine; umask 027`,
    );
    await account.writeFile("lib/libdl.so.2", "not a library");
    await expectWorkingTerminal(client, alias);

    const printed = await client.output(["exec", alias, "--", "sh", "-c", "umask; env"]);
    expect(printed.split("\n")).toEqual(
      expect.arrayContaining([
        "NODE_OPTIONS=--require /missing.js",
        `LD_LIBRARY_PATH=${account.home}/lib`,
        "state=mine",
        "0027",
      ]),
    );
    expect(printed).not.toMatch(/VIBEX_USER_|VIBEX_\w+_DIR|vibex_|vibex-remote\/versions/);
  });

  test("a group joined since the server started is pointed out, and comes after a stop", async () => {
    await using world = await worldOf();
    const { account, client, alias } = world;
    expect((await client.run(["connect", alias])).stderr).not.toContain("groups");
    await host().exec(["usermod", "-aG", "staff", account.name]);
    expect((await client.run(["connect", alias])).stderr).toMatch(/lack groups .*vibex stop/);
    await client.output(["stop", alias, "--yes"]);
    expect(await client.output(["exec", alias, "--", "id"])).toContain("(staff)");
  });

  test("a startup file that hands over to zsh", async () => {
    await using world = await worldOf();
    await world.account.writeFile(".zshrc", "");
    await prependToBashrc(world.account, "exec zsh");
    await expectWorkingTerminal(world.client, world.alias);
  });

  test("a startup file that hands over to tmux is pointed at, with what it printed", async () => {
    await using world = await worldOf();
    await prependToBashrc(world.account, "exec tmux");
    expect(await failureOf(world.client, ["connect", world.alias])).toMatchObject({
      code: "command_not_run",
      next: expect.stringContaining("startup files"),
      detail: expect.stringContaining("not a terminal"),
    });
  });
});

describe("homes", () => {
  test("a long home with a space, a quote and accents gets a short private folder for its sockets", async () => {
    await using world = await worldOf({ home: `/home/Zoë O'Brien #1 (100%) $x ${"long".repeat(16)}` });
    const { account, client, alias } = world;
    const { socket, pids } = await client.json(["connect", alias]);
    const folder = socket.replace(/\/[^/]*$/, "");
    expect(await account.exec(["stat", "-c", "%U %a", folder])).toBe(`${account.name} 700`);
    await expectWorkingTerminal(client, alias);

    // The temporary folder is emptied, and somebody else takes the name before the keeper can make it again.
    await account.exec(`kill -STOP ${pids.keeper} && kill -KILL ${pids.server}`);
    await host().exec(`rm -rf ${folder} && mkdir -m 777 ${folder} && kill -CONT ${pids.keeper}`);
    expect((await client.json(["connect", alias])).socket).not.toBe(socket);
    expect(await host().exec(["ls", "-A", folder])).toBe("");
  });

  test("a noexec home is named as such, and another folder can be chosen once and for all", async () => {
    await using world = await worldOf({ home: "/noexec/user" });
    const { account, client, alias } = world;
    expect(await failureOf(client, ["connect", alias])).toMatchObject({
      code: "install_dir_unusable",
      message: expect.stringContaining("noexec"),
      next: expect.stringContaining("--install-dir"),
    });
    await expectNothingInstalled(account);

    await client.output(["connect", alias, "--install-dir", "/var/tmp/-my tools"]);
    await expectWorkingTerminal(client, alias);
    await expectNothingInstalled(account);
  });

  test("a read-only home", async () => {
    await using world = await worldOf();
    await world.account.exec("chmod 555 .");
    expect(await failureOf(world.client, ["connect", world.alias])).toMatchObject({
      code: "install_dir_unusable",
      detail: expect.stringContaining("Permission denied"),
    });
  });

  test("too little space is found before anything is sent", async () => {
    await using world = await worldOf({ home: "/small/user" });
    const before = host().proxy.bytes.up;
    expect(await failureOf(world.client, ["connect", world.alias])).toMatchObject({
      code: "disk_full",
      message: expect.stringMatching(/needs \d+ MB .* (19|20) MB is free/),
    });
    expect(host().proxy.bytes.up - before).toBeLessThan(200_000);
    await expectNothingInstalled(world.account);
  });

  test("running out of inodes leaves nothing half installed", async () => {
    await using world = await worldOf({ home: "/few-inodes/user" });
    expect(await failureOf(world.client, ["connect", world.alias])).toMatchObject({
      code: "disk_full",
      message: expect.stringContaining("ENOSPC"),
    });
    await expectNothingInstalled(world.account);
  });

  test("a disk that fills up stops an upgrade, and neither the server nor a terminal", async () => {
    await using world = await worldOf({ home: "/fills/user" });
    const { account, client, alias } = world;
    await client.output(["term", "new", alias, "work"]);
    const { pids } = await client.json(["status", alias]);
    expect((await account.tryExec("cat /dev/zero >filler")).stderr).toContain("No space left");

    expect(await failureOf(client, ["upgrade", alias])).toMatchObject({ code: "disk_full" });
    await client.output(["term", "send", alias, "work", "rm filler && echo room again | tr a-z A-Z"]);
    await expect.poll(() => client.output(["term", "read", alias, "work"])).toContain("ROOM AGAIN");
    expect(await client.json(["status", alias])).toMatchObject({ pids });
  });
});

describe("hosts that cannot work", () => {
  test("missing tools are named", async () => {
    await using world = await worldOf();
    await world.account.exec("mkdir bin && ln -s /usr/bin/* bin/ && rm bin/tar bin/gzip");
    await prependToBashrc(world.account, "PATH=$HOME/bin");
    expect(await failureOf(world.client, ["connect", world.alias])).toMatchObject({
      code: "tool_missing",
      message: expect.stringContaining("gzip, tar"),
    });
    await expectNothingInstalled(world.account);
  });

  test("another processor is named", async () => {
    await using world = await worldOf();
    await addCommands(world.account, { uname: "echo Linux riscv64" });
    expect(await failureOf(world.client, ["connect", world.alias])).toMatchObject({
      code: "platform_unsupported",
      message: expect.stringContaining("Linux riscv64"),
    });
  });

  test.each([{ name: "sftp-only" }, { name: "forced" }, { name: "no-login", shell: "/usr/sbin/nologin" }])(
    "the account $name does not run the command",
    async (account) => {
      await using world = await worldOf(account);
      expect(await failureOf(world.client, ["connect", world.alias])).toMatchObject({ code: "command_not_run" });
    },
  );
});

test("with one session and no forwarding, one login installs, and many terminals work over either link", async () => {
  await using world = await sshWorld({
    host: host(),
    account: { name: "one-session" },
    options: { RemoteCommand: "exec tmux", RequestTTY: "force" },
  });
  const { client, alias } = world;
  const before = host().proxy.connections;
  await client.output(["--transport", "ssh", "connect", alias]);
  expect(host().proxy.connections - before).toBe(1);

  const viewer = client.terminal(["--transport", "ssh2", "shell", alias]);
  await viewer.waitForText("$");
  await Promise.all(
    Array.from({ length: 20 }, (_, index) => client.output(["term", "new", alias, `t${index}`, "--", "cat"])),
  );
  expect(await client.json(["term", "list", alias])).toHaveLength(21);
  viewer.type("echo $((6 * 7))\r");
  await viewer.waitForText(/^42$/m);
});

describe("with stand-ins for logind", () => {
  async function underLogind(account: Account, linger: string) {
    await account.exec("mkdir runtime");
    await addCommands(account, {
      loginctl: `echo Linger=${linger}; echo KillUserProcesses=yes`,
      // As before version 253, which knows no OOMPolicy for a scope.
      "systemd-run":
        'case $* in *OOMPolicy=continue*) echo asked >~/policy; exit 1 ;; esac; echo $$ >>~/scoped; while [ "$1" != -- ]; do shift; done; shift; exec "$@"',
    });
    await prependToBashrc(account, "export XDG_RUNTIME_DIR=$HOME/runtime");
  }

  test("server and keeper each get a scope, need nothing in the runtime folder, and a policy that ends them is named", async () => {
    await using world = await worldOf();
    const { account, client, alias } = world;
    await underLogind(account, "no");
    expect((await client.run(["connect", alias])).stderr).toContain("loginctl enable-linger");
    await client.output(["term", "new", alias, "work"]);
    const { pids } = await client.json(["status", alias]);
    expect(await account.exec("cat scoped")).toBe(`${pids.server}\n${pids.keeper}`);
    expect(await account.exec("cat policy")).toBe("asked");
    await account.exec("rmdir runtime");
    expect(await terminalNamed(client, alias, "work")).toMatchObject({ state: "running" });

    await underLogind(account, "yes");
    await addCommands(account, { "systemd-run": "echo Failed to connect to bus >&2; exit 1" });
    const restarted = await client.run(["restart", alias]);
    expect(restarted).toMatchObject({ exitCode: 0, stderr: expect.not.stringContaining("linger") });
  });
});
