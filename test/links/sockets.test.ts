import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { buffer, text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { startHost } from "#test/support/host.ts";
import { shared } from "#test/support/shared.ts";
import { waitFor } from "#test/support/wait.ts";
import { sshWorld } from "#test/support/world.ts";
import type { Link } from "#tunnels/link.ts";
import { logIn, run, transports } from "./person.ts";

const sshdConfig = "MaxSessions 1\nClientAliveInterval 1\nClientAliveCountMax 20\nLogLevel DEBUG1";
const host = shared(() => startHost({ sshdConfig }));
const path = "/tmp/echo.sock";
/** A server that reads a connection to its end, and then sends it all back. */
const echoServer = `umask 0; undef $/; $SIG{PIPE} = "IGNORE";
  $server = IO::Socket::UNIX->new(Local => "${path}", Listen => 9); exit if fork;
  while ($peer = $server->accept) { print $peer scalar <$peer>; close $peer }`;
const world = shared(async () => {
  await host().exec(["sh", "-c", 'perl -MIO::Socket::UNIX -e "$0" >/dev/null 2>&1', echoServer]);
  return await sshWorld({ host: host() });
});

function openSocket(link: Link, where = path) {
  if (!link.openSocket) throw new Error("This link opens no sockets.");
  return link.openSocket(where);
}

/** ssh does not report when sshd has freed a session, and a shell opened before that would need a second login. */
function untilSessionsClosed(logBefore: string) {
  return waitFor("sshd to free the session", async () => {
    const log = (await host().log()).slice(logBefore.length);
    return log.includes("Starting session") && log.lastIndexOf("Close session") > log.lastIndexOf("Starting session");
  });
}

describe.each(transports)("over %s, a socket on the host", (transport) => {
  test("carries more than a window each way, with half-close", async () => {
    await using link = await logIn(world(), { transport });
    const sent = randomBytes(12_000_000);
    const socket = await openSocket(link);
    expect((await buffer(socket.end(sent))).equals(sent)).toBe(true);
  });

  test("that is missing leaves a shell to start it with, and all of it takes one login", async () => {
    const [logins, logBefore] = [host().proxy.connections, await host().log()];
    await using link = await logIn(world(), { transport });
    await expect(openSocket(link, "/nowhere")).rejects.toMatchObject({ code: "socket_unavailable" });
    const shell = await link.shell();
    shell.stdin.write("echo started\n");
    await once(shell.stdout, "data");
    const socket = await openSocket(link);
    shell[Symbol.dispose]();
    await shell.ended;
    expect(await text(socket.end("first"))).toBe("first");
    expect(await text((await openSocket(link)).end("second"))).toBe("second");
    if (transport === "ssh") await untilSessionsClosed(logBefore);
    expect(await run(link, "echo later")).toBe("later");
    expect(host().proxy.connections).toBe(logins + 1);
  });

  test("leaves the one session free, and answers the host's keepalives", async () => {
    const [logins, logBefore] = [host().proxy.connections, await host().log()];
    await using link = await logIn(world(), { transport });
    const socket = await openSocket(link);
    if (transport === "ssh") await untilSessionsClosed(logBefore);
    expect(await run(link, "echo free")).toBe("free");
    const answered = async () => (await host().log()).split(/Got 100\/\d+ for keepalive/).length;
    const before = await answered();
    await waitFor("a keepalive to be answered", async () => (await answered()) > before);
    expect(await text(socket.end("alive"))).toBe("alive");
    expect(host().proxy.connections).toBe(logins + 1);
  });

  test("ends with a link that is reset, as does one that was being opened", async () => {
    await using link = await logIn(world(), { transport });
    const socket = await openSocket(link);
    const gone = new Promise((resolve) => socket.resume().once("close", resolve));
    host().proxy.stall();
    const pending = openSocket(link);
    host().proxy.cut();
    host().proxy.restore();
    await expect(pending).rejects.toMatchObject({ retryable: true });
    await gone;
    expect(await link.closed).toMatchObject({ code: "link_lost" });
  });
});
