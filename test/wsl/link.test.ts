import { createHash, randomBytes } from "node:crypto";
import { mkdtempDisposable, symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { buffer, text } from "node:stream/consumers";
import { execa } from "execa";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { isRunning } from "#test/support/processes.ts";
import { shared } from "#test/support/shared.ts";
import { waitFor } from "#test/support/wait.ts";
import type { Link, LinkOptions } from "#tunnels/link.ts";
import { listDistros } from "#tunnels/wsl/distros.ts";
import { openWslLink } from "#tunnels/wsl/link.ts";
import { toDistroPath } from "#tunnels/wsl/paths.ts";
import { createStandIn, startDistro } from "./windows.ts";

const unasked = () => Promise.reject(new Error("WSL has nothing to ask."));
const options: LinkOptions = { prompter: { trustHostKey: unasked, ask: unasked, notice() {} } };

const distro = shared(() => startDistro());
const windows = shared(async () => {
  await distro().addAccount({ name: "ada" });
  const debian = { name: "Debian", container: distro().id, user: "ada" };
  return createStandIn({ distros: [debian, { name: "Debian-old", version: 1 }, { name: "docker-desktop" }] });
});

beforeEach(async () => {
  vi.stubEnv("PATH", windows().path);
  // Users set this, and only some versions obey.
  vi.stubEnv("WSL_UTF8", "1");
  await windows().configure({});
});
afterEach(async () => {
  vi.unstubAllEnvs();
  for (const { pid, args } of await windows().calls()) {
    if (!gone.has(pid)) await waitFor(`wsl.exe ${args.join(" ")} to end`, async () => !(await isRunning(pid)));
    gone.add(pid);
  }
});
const gone = new Set();

async function run(link: Link, script: string) {
  using shell = await link.shell();
  shell.stdin.end(script);
  const [stdout, stderr, end] = await Promise.all([text(shell.stdout), text(shell.stderr), shell.ended]);
  return { stdout, stderr, ...end };
}

const terminate = () => execa("wsl.exe", ["--terminate", "Debian"]);

describe("a shell", () => {
  test("gets its script untouched by any other shell, and its streams hold nothing of wsl.exe", async () => {
    await using link = await openWslLink({ distro: "debian" }, options);
    const result = await run(link, `X=1; echo '$X \`id\` "é"' "$USER" "$PWD"; echo oops >&2; exit 7`);
    expect(result).toEqual({ stdout: '$X `id` "é" ada /home/ada\n', stderr: "oops\n", exitCode: 7 });
  });

  test("carries bytes both ways at once, unchanged", async () => {
    await using link = await openWslLink({ user: "root" }, options);
    using shell = await link.shell();
    const bytes = randomBytes(8_000_000);
    shell.stdin.write('echo "$USER" >&2; exec cat\n');
    expect(String(await new Promise((resolve) => shell.stderr.once("data", resolve)))).toBe("root\n");
    shell.stdin.end(bytes);
    const digest = (content: Buffer) => createHash("sha256").update(content).digest("hex");
    expect(digest(await buffer(shell.stdout))).toBe(digest(bytes));
  });

  test("ends as stopped with its distro, which only a connection that was asked for starts again", async () => {
    await using link = await openWslLink({ distro: "Debian" }, options);
    const running = run(link, "sleep 1000");
    await terminate();
    const stopped = { code: "wsl_stopped", retryable: false };
    expect((await running).failure).toMatchObject(stopped);
    expect(await link.closed).toMatchObject(stopped);
    await expect(link.shell()).rejects.toMatchObject(stopped);
    await expect(openWslLink({}, { ...options, reconnecting: true })).rejects.toMatchObject(stopped);
    expect((await listDistros())[0]?.state).toBe("stopped");

    await using asked = await openWslLink({}, options);
    expect((await run(asked, "echo back")).stdout).toBe("back\n");
    await using again = await openWslLink({}, { ...options, reconnecting: true });
    expect((await run(again, "true")).exitCode).toBe(0);
    await terminate();
    await expect(again.shell()).rejects.toMatchObject(stopped);
  });

  test("ends as a lost link, worth a retry, when only wsl.exe is killed", async () => {
    await using link = await openWslLink({ distro: "Debian" }, options);
    const last = (await windows().calls()).at(-1);
    process.kill(last?.pid ?? Number.NaN, "SIGKILL");
    expect(await link.closed).toMatchObject({ code: "link_lost", retryable: true });
  });
});

describe("the list", () => {
  test.for([
    { language: "en", old: false },
    { language: "de", old: true },
    { language: "zh", old: true },
  ] as const)("has state, version and default, and no utility distro, in $language", async (settings) => {
    await using _running = await openWslLink({ distro: "Debian" }, options);
    await windows().configure(settings);
    expect(await listDistros()).toEqual([
      { name: "Debian", state: "running", version: 2, isDefault: true },
      { name: "Debian-old", state: "stopped", version: 1, isDefault: false },
    ]);
  });

  test("is empty with no distro, whatever wsl.exe says about that", async () => {
    await windows().configure({ distros: [], language: "zh" });
    expect(await listDistros()).toEqual([]);
    await expect(openWslLink({}, options)).rejects.toMatchObject({ code: "wsl_no_distro" });
    await expect(openWslLink({ distro: "Debian" }, options)).rejects.toMatchObject({ code: "wsl_no_distro" });
  });

  test("never makes a utility distro the default, and does not guess among the others", async () => {
    const utilities = [{ name: "docker-desktop" }, { name: "docker-desktop-data" }, { name: "podman-machine-default" }];
    await windows().configure({ distros: [...utilities, ...windows().distros.slice(0, 1)] });
    await using link = await openWslLink({}, options);
    expect((await run(link, "echo $WSL_DISTRO_NAME")).stdout).toBe("Debian\n");
    await windows().configure({ distros: [...utilities, ...windows().distros.slice(0, 2)] });
    await expect(openWslLink({}, options)).rejects.toMatchObject({
      code: "wsl_distro_not_found",
      next: expect.stringContaining("wsl:Debian, wsl:Debian-old,"),
    });
  });
});

describe("what goes wrong", () => {
  test("no wsl.exe, and one that is only reached from the working folder", async () => {
    await using folder = await mkdtempDisposable(join(tmpdir(), "vx-"));
    await symlink(join(windows().path.split(":")[0] ?? "", "wsl.exe"), join(folder.path, "wsl.exe"));
    vi.stubEnv("PATH", relative(".", folder.path));
    expect(await listDistros()).toEqual([]);
    await expect(openWslLink({}, options)).rejects.toMatchObject({ code: "wsl_missing" });
    await expect(openWslLink({ distro: "Debian" }, options)).rejects.toMatchObject({ code: "wsl_missing" });
  });

  test("a placeholder that offers to install WSL", async () => {
    await windows().configure({ notInstalled: true, language: "zh" });
    await expect(openWslLink({}, options)).rejects.toMatchObject({
      code: "wsl_failed",
      detail: "未安装适用于 Linux 的 Windows 子系统。按任意键安装。",
      next: expect.stringContaining("wsl --install"),
    });
  });

  test.for([false, true])("a wrong name, with the right ones offered (old wsl.exe: %s)", async (old) => {
    await windows().configure({ old, language: "zh" });
    await expect(openWslLink({ distro: "Ubuntu" }, options)).rejects.toMatchObject({
      code: "wsl_distro_not_found",
      next: "Name one of wsl:Debian, wsl:Debian-old.",
    });
  });

  test("a wrong user", async () => {
    await expect(openWslLink({ user: "nobody-here" }, options)).rejects.toMatchObject({ code: "wsl_user_not_found" });
  });

  test.for(["--shutdown", "a b", 'a"', "", "a\nb"])("the name %j never reaches wsl.exe", async (name) => {
    const before = await windows().calls();
    for (const target of [{ distro: name }, { distro: "Debian", user: name }]) {
      await expect(openWslLink(target, options)).rejects.toMatchObject({ code: "target_invalid" });
    }
    expect(await windows().calls()).toEqual(before);
  });

  test.for([
    ["HCS/HCS_E_HYPERV_NOT_INSTALLED", "wsl_virtualization_off"],
    ["0x80370102", "wsl_virtualization_off"],
    ["WSL_E_WSL_OPTIONAL_COMPONENT_REQUIRED", "wsl_missing"],
    ["ERROR_ACCESS_DISABLED_BY_POLICY", "wsl_blocked"],
    ["HCS_E_CONNECTION_TIMEOUT", "wsl_hung"],
    ["MountVhd/ERROR_SHARING_VIOLATION", "wsl_disk"],
    ["0x8000ffff", "wsl_failed"],
  ])("%s is %s, with wsl.exe's own words", async ([startError, code]) => {
    await windows().configure({ startError, language: "zh" });
    await expect(openWslLink({ distro: "Debian" }, options)).rejects.toMatchObject({
      code,
      retryable: false,
      detail: `无法完成上述操作。\n错误代码: Wsl/Service/CreateInstance/CreateVm/${startError}`,
    });
  });

  test("a hung wsl.exe is given up on and ended, calls do not pile up, and nothing is shut down", async () => {
    await windows().configure({ hang: "all" });
    vi.stubEnv("VIBEX_WSL_TIMEOUT", "1");
    const before = (await windows().calls()).length;
    const attempts = [openWslLink({ distro: "Debian" }, options), ...Array.from({ length: 20 }, listDistros)];
    const errors = await Promise.all(attempts.map((attempt) => attempt.catch((error) => error)));
    const hung = { code: "wsl_hung", next: expect.stringContaining("wsl --shutdown") };
    expect(errors).toMatchObject(attempts.map(() => hung));
    const calls = (await windows().calls()).slice(before);
    expect(calls.length).toBeLessThanOrEqual(4);
    expect(calls.flatMap(({ args }) => args)).not.toContain("--shutdown");
  });

  test("waiting for a distro can be cancelled", async () => {
    await windows().configure({ hang: "commands" });
    const attempt = openWslLink({ distro: "Debian" }, { ...options, signal: AbortSignal.timeout(200) });
    await expect(attempt).rejects.toMatchObject({ code: "cancelled" });
  });
});

describe("a path", () => {
  test.for([
    ["/srv/a\\b", "/srv/a\\b"],
    ["~/code", "~/code"],
    ["C:\\Users\\Ada L\\$HOME `é`", "/mnt/c/Users/Ada L/$HOME `é`"],
    ['"c:/Users/Ada L"', "/mnt/c/Users/Ada L"],
    ["\\\\?\\C:\\long", "/mnt/c/long"],
    ["\\\\wsl.localhost\\Debian\\home\\ada\\my code", "/home/ada/my code"],
    ["\\\\wsl$\\debian", "/"],
    ["//WSL$/Debian/srv", "/srv"],
    ["\\\\?\\UNC\\wsl.localhost\\Debian\\srv", "/srv"],
  ] as const)("%s is %s", async ([given, expected]) => {
    expect(await toDistroPath(given, { distro: "Debian" })).toBe(expected);
  });

  test.for(["Z:\\unmounted", "\\\\wsl$\\Debian-old\\srv", "\\\\files\\share"])("%s is refused", async (given) => {
    await expect(toDistroPath(given, { distro: "Debian" })).rejects.toMatchObject({ code: "wsl_path_outside" });
  });

  test("on a drive follows the distro's own mount root", async () => {
    await using link = await openWslLink({ user: "root" }, options);
    await run(link, "mkdir -p /win/d; printf '[automount]\\nroot = /win/\\n' >/etc/wsl.conf");
    await using undo = new AsyncDisposableStack();
    undo.defer(async () => {
      await run(link, "rm /etc/wsl.conf");
    });
    expect(await toDistroPath("D:\\code", {})).toBe("/win/d/code");
  });
});

describe("the stand-in has the traps of the real wsl.exe", () => {
  const wsl = (...args: string[]) => execa("wsl.exe", args, { reject: false, env: { WSL_DISABLE_WARNINGS: "1" } });

  test("`--` goes through the user's shell, and `--exec` does not", async () => {
    expect((await wsl("--", "echo", "$USER", "a `echo b`")).stdout).toBe("ada a b");
    expect((await wsl("--exec", "echo", "$USER", "a `echo b`")).stdout).toBe("$USER a `echo b`");
  });

  test("a signal gives its bare number, and a missing program 1", async () => {
    expect((await wsl("--exec", "sh", "-c", "kill -KILL $$")).exitCode).toBe(9);
    expect((await wsl("--exec", "no-such-program")).exitCode).toBe(1);
  });
});
