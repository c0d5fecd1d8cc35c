import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:net";
import { Duplex, PassThrough } from "node:stream";
import { buffer } from "node:stream/consumers";
import { expect, test } from "vitest";
import { openLoopbackTunnel } from "./loopback-tunnel.ts";
import { splice } from "./streams/splice.ts";

const dialTo = (port: number) => connect({ host: "127.0.0.1", port, allowHalfOpen: true });
const tunnelTo = (dial: () => Promise<Duplex>, port?: number) =>
  openLoopbackTunnel({ port, join: async (socket) => splice(socket, await dial()) });

test("delivers all of a reply that begins only after the request has ended", async () => {
  const replyAtEnd = async function* (request: AsyncIterable<Buffer>) {
    yield await buffer(request);
  };
  await using tunnel = await tunnelTo(async () => Duplex.from(replyAtEnd));
  const sent = randomBytes(20_000_000);
  expect((await buffer(dialTo(tunnel.port).end(sent))).equals(sent)).toBe(true);
});

test("resets a connection that cannot be dialled, and serves the next", async () => {
  const streams = [new PassThrough(), undefined];
  await using tunnel = await tunnelTo(async () => streams.pop() ?? Promise.reject(new Error("down")));
  await expect(buffer(dialTo(tunnel.port))).rejects.toMatchObject({ code: "ECONNRESET" });
  expect(String(await buffer(dialTo(tunnel.port).end("hello")))).toBe("hello");
});

test("closes the far stream of an open connection with itself", async () => {
  const far = new PassThrough();
  const tunnel = await tunnelTo(async () => far);
  const socket = dialTo(tunnel.port);
  socket.write("hello");
  await once(socket, "data");
  await Promise.all([once(far, "close"), tunnel[Symbol.asyncDispose]()]);
  socket.destroy();
  await expect(once(dialTo(tunnel.port), "connect")).rejects.toMatchObject({ code: "ECONNREFUSED" });
});

test("says when its port is taken", async () => {
  const dial = async () => new PassThrough();
  await using first = await tunnelTo(dial);
  await expect(tunnelTo(dial, first.port)).rejects.toMatchObject({ code: "port_in_use" });
});
