import { spawn } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { existsSync, mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import * as fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { VibexError } from "#protocol/errors.ts";
import type { ShellEnd, ShellProcess } from "#tunnels/link.ts";
import { HostShell } from "./host-shell.ts";
import { MarkedOutput } from "./marked-output.ts";

/** A link whose login runs `login`, as sshd runs a startup file and then the command. */
function linkTo(login: string, failure?: VibexError) {
  const shell = async (): Promise<ShellProcess> => {
    const child = spawn("sh", ["-c", login], { env: { PATH: process.env.PATH } });
    const ended = new Promise<ShellEnd>((resolve) => {
      child.once("exit", (exitCode) => resolve({ exitCode: exitCode ?? undefined, failure }));
    });
    const { stdin, stdout, stderr } = child;
    return { stdin, stdout, stderr, ended, [Symbol.dispose]: () => child.kill("SIGKILL") };
  };
  return { shell };
}

const scratch = () => mkdtempDisposableSync(join(tmpdir(), "host-shell-"));

test("markers are found however the output is cut", async () => {
  const property = fc.property(
    fc.uint8Array(),
    fc.uint8Array(),
    fc.integer({ min: 1, max: 30 }),
    (before, after, size) => {
      const all = Buffer.concat([before, Buffer.from("\nmarker-0123 exit 7\n"), after]);
      const output = new MarkedOutput("marker-0123");
      const texts: Buffer[] = [];
      let offset = 0;
      let words: string[] | undefined;
      for (; !words; offset += size) {
        output.push(all.subarray(offset, offset + size));
        const next = output.next();
        texts.push(next.text);
        words = next.words;
      }
      expect(words).toEqual(["exit", "7"]);
      expect(Buffer.concat(texts)).toEqual(Buffer.from(before));
      expect(Buffer.concat([output.rest(), all.subarray(offset)])).toEqual(Buffer.from(after));
    },
  );
  await fc.assert(property, { seed: 1 });
});

describe.each(["sh", "bash --posix"])("under %s", (sh) => {
  const open = () => HostShell.open(linkTo(`exec ${sh}`));

  test("any value arrives as it was sent", async () => {
    await using shell = await open();
    const awkward = fc.constantFrom(
      "'",
      '"',
      "\\",
      "$(id)",
      "`id`",
      "\n",
      " ",
      "*",
      "~",
      "}",
      ";",
      "#",
      "é",
      "a",
      "-n",
    );
    const property = fc.property(fc.array(fc.string({ unit: awkward }), { minLength: 1 }), async (args) => {
      const { stdout } = await shell.run(String.raw`printf '%s\0' "$@"`, { args });
      expect(stdout.split("\0").slice(0, -1)).toEqual(args);
    });
    await fc.assert(property, { seed: 1 });
  });

  test("a script that fails, exits or does not parse leaves the shell usable", async () => {
    await using shell = await open();
    expect(await shell.run("printf out; printf err >&2; exit 3")).toEqual({
      exitCode: 3,
      stdout: "out",
      stderr: "err",
    });
    expect((await shell.run("if then")).exitCode).not.toBe(0);
    expect((await shell.run("cat; echo still")).stdout).toBe("still\n");
  });

  test("payloads arrive whole, one after another", async () => {
    await using shell = await open();
    const payloads = { one: randomBytes(3_000_001), two: randomBytes(17) };
    const { stdout } = await shell.run("vibex_receive one 3000001 | sha256sum; vibex_receive two 17 | sha256sum", {
      payload: (name) => [payloads[name]],
    });
    const sums = Object.values(payloads).map((bytes) => `${createHash("sha256").update(bytes).digest("hex")}  -\n`);
    expect(stdout).toBe(sums.join(""));
    expect((await shell.run("echo next")).stdout).toBe("next\n");
  });

  test("a payload is never run as commands, even when its reader dies", async () => {
    using folder = scratch();
    await using shell = await open();
    const payload = Buffer.from(`\ntouch ${folder.path}/ran\n`.repeat(50_000));
    const cutShort = shell
      .run(`vibex_receive x ${payload.length} | head -c 10`, { payload: () => [payload] })
      .then(() => shell.run("true"));
    await expect(cutShort).rejects.toMatchObject({ code: "link_lost" });
    expect(existsSync(join(folder.path, "ran"))).toBe(false);
  });
});

test("what startup files print is kept apart, and a `read` in them does no harm", async () => {
  await using shell = await HostShell.open(linkTo(String.raw`printf '\033[31mhello'; read -r x; exec sh`));
  expect((await shell.run("echo reply")).stdout).toBe("reply\n");
  expect(shell.noise).toBe("hello");
});

test("a login that never reaches sh is given up on, with what it printed", async () => {
  await using shell = await HostShell.open(linkTo("echo Choose a cluster: >&2; exec cat >/dev/null"), {
    firstReplyTimeoutMs: 50,
  });
  await expect.poll(() => shell.noise).toBe("Choose a cluster:");
  await expect(shell.run("true")).rejects.toMatchObject({ code: "shell_taken_over", detail: "Choose a cluster:" });
});

test("exit 0 without a reply is a failure", async () => {
  await using shell = await HostShell.open(linkTo("echo Bye"));
  await expect(shell.run("true")).rejects.toMatchObject({ code: "command_not_run" });
});

test("the timeout applies to silence, and not to the whole request", async () => {
  await using shell = await HostShell.open(linkTo("exec sh"));
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const payload = () => (vi.advanceTimersByTime(600), [Buffer.from("x")]);
  const steady = shell.run("for n in 1 2 3 4 5; do vibex_receive x 1; done", { silenceTimeoutMs: 1_000, payload });
  expect(await steady.finally(() => vi.useRealTimers())).toMatchObject({ exitCode: 0, stdout: "xxxxx" });
  await expect(shell.run("cat <&4", { silenceTimeoutMs: 50 })).rejects.toMatchObject({ code: "host_stalled" });
});

test("aborting a request ends the shell", async () => {
  await using shell = await HostShell.open(linkTo("exec sh"));
  await expect(shell.run("cat <&4 >/dev/null", { signal: AbortSignal.abort() })).rejects.toMatchObject({
    code: "cancelled",
  });
  const controller = new AbortController();
  const payload = () => (controller.abort(), []);
  const running = shell.run("vibex_receive x 1", { signal: controller.signal, payload });
  await expect(running).rejects.toMatchObject({ code: "cancelled" });
  expect(shell.usable).toBe(false);
});

describe("becoming the bridge", () => {
  const writeLauncher = (folder: string, running: boolean) => {
    const script = `#!/bin/sh\n[ "$1" = bridge ] && exec cat\n${running}\n`;
    writeFileSync(join(folder, "launcher"), script, { mode: 0o755 });
    return join(folder, "launcher");
  };

  test("gives a clean stream after noisy startup files", async () => {
    using folder = scratch();
    await using shell = await HostShell.open(linkTo("printf noise; exec sh"));
    const bridge = await shell.becomeBridge(writeLauncher(folder.path, true));
    const sent = randomBytes(2_000_000);
    bridge.end(sent);
    expect((await buffer(bridge)).equals(sent)).toBe(true);
  });

  test("leaves the shell usable when there is no launcher or no server", async () => {
    using folder = scratch();
    await using shell = await HostShell.open(linkTo("exec sh"));
    await expect(shell.becomeBridge("/no/such/launcher")).rejects.toMatchObject({ code: "not_installed" });
    await expect(shell.becomeBridge(writeLauncher(folder.path, false))).rejects.toMatchObject({
      code: "server_stopped",
    });
    expect((await shell.run("echo here")).stdout).toBe("here\n");
  });

  test("passes on the link's failure", async () => {
    using folder = scratch();
    const failure = new VibexError("link_lost");
    await using shell = await HostShell.open(linkTo("exec sh", failure));
    const bridge = await shell.becomeBridge(writeLauncher(folder.path, true));
    bridge.end();
    await expect(buffer(bridge)).rejects.toBe(failure);
  });
});
