import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { buffer, text } from "node:stream/consumers";
import { expect, test } from "vitest";
import type { Link } from "#tunnels/link.ts";
import { run } from "./person.ts";

/** What every link must do, whatever carries it. `open` gives a new link each time. */
export function linkSuite(open: () => Promise<Link>): void {
  test("keeps stdout, stderr and the exit code apart, and starts in the home folder", async () => {
    await using link = await open();
    using shell = await link.shell();
    shell.stdin.end('[ "$(pwd -P)" = "$(cd && pwd -P)" ] && echo home; echo oops >&2; exit 7\n');
    const results = await Promise.all([text(shell.stdout), text(shell.stderr), shell.ended]);
    expect(results).toEqual(["home\n", "oops\n", { exitCode: 7 }]);
  });

  test("carries more bytes than any window holds, unchanged, and passes on the end of input", async () => {
    await using link = await open();
    using shell = await link.shell();
    shell.stderr.resume();
    shell.stdin.write("echo ready; exec cat\n");
    await once(shell.stdout, "readable");
    expect(String(shell.stdout.read())).toBe("ready\n");
    const sent = Buffer.concat([Buffer.from("\n~.\r\n\0\x03\x04"), randomBytes(9_000_000)]);
    shell.stdin.end(sent);
    expect((await buffer(shell.stdout)).equals(sent)).toBe(true);
    expect(await shell.ended).toEqual({ exitCode: 0 });
  });

  test("does not take a shell's exit code 255 for a broken link", async () => {
    await using link = await open();
    using shell = await link.shell();
    shell.stdout.resume();
    shell.stderr.resume();
    shell.stdin.end("exit 255\n");
    expect(await shell.ended).toEqual({ exitCode: 255 });
  });

  test("ends a shell that is disposed of with output unread, and opens another", async () => {
    await using link = await open();
    const shell = await link.shell();
    shell.stdin.write("exec yes\n");
    await once(shell.stdout, "readable");
    shell[Symbol.dispose]();
    await shell.ended;
    expect(await run(link, "echo again")).toBe("again");
  });

  test("opens a shell the moment that the last one has ended", async () => {
    await using link = await open();
    for (let count = 0; count < (link.kind === "ssh2" ? 20 : 2); count++) expect(await run(link, "echo on")).toBe("on");
  });

  test("ends its shells with itself, and then opens no more", async () => {
    const link = await open();
    const shell = await link.shell();
    await link[Symbol.asyncDispose]();
    await shell.ended;
    expect(await link.closed).toMatchObject({ code: expect.any(String) });
    await expect(link.shell()).rejects.toMatchObject({ code: expect.any(String) });
  });
}
