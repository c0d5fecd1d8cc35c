import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { buffer } from "node:stream/consumers";
import { expect, test } from "vitest";
import { TcpProxy } from "./proxy.ts";
import { waitFor } from "./wait.ts";

async function echoBehindProxy() {
  const stack = new AsyncDisposableStack();
  const server = stack.use(
    createServer({ allowHalfOpen: true }, (socket) => socket.on("error", () => {}).pipe(socket)),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const proxy = stack.use(await TcpProxy.start((server.address() as AddressInfo).port));
  const dial = () => connect(proxy.port, "127.0.0.1");
  const echo = (bytes: string | Buffer) => buffer(dial().end(bytes));
  return { proxy, dial, echo, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}

test("a shaped link keeps bytes and their order, and is no faster than it was told to be", async () => {
  await using net = await echoBehindProxy();
  net.proxy.shape({ roundTripMs: 100, bytesPerSecond: 2_000_000 });
  const sent = randomBytes(600_000);
  const start = performance.now();
  expect((await net.echo(sent)).equals(sent)).toBe(true);
  // A lower bound, which load cannot break: the handshake, the bytes, and one round trip.
  expect(performance.now() - start).toBeGreaterThan(100 + 300 + 100 - 10);
  expect(net.proxy.bytes).toEqual({ up: sent.length, down: sent.length });
  await waitFor("the connection to close", () => net.proxy.openConnections === 0);
});

test("a stranded connection delivers nothing while new ones work, and loses nothing when restored", async () => {
  await using net = await echoBehindProxy();
  const old = net.dial();
  await waitFor("the connection", () => net.proxy.openConnections === 1);
  net.proxy.strand();
  old.end("held");
  expect(String(await net.echo("new"))).toBe("new");
  expect(net.proxy.bytes.up).toBe("new".length);
  net.proxy.restore();
  expect(String(await buffer(old))).toBe("held");
});

test("a cut comes part of the way, and refused connections are counted", async () => {
  await using net = await echoBehindProxy();
  const cut = net.proxy.cutAfter(100_000);
  await expect(net.echo(randomBytes(5_000_000))).rejects.toThrow(/ECONNRESET|EPIPE/);
  await cut;
  expect(net.proxy.bytes.up).toBeLessThan(200_000);
  net.proxy.refuse();
  await expect(buffer(net.dial())).rejects.toThrow("ECONNRESET");
  net.proxy.restore();
  expect(String(await net.echo("again"))).toBe("again");
  expect(net.proxy.connections).toBe(3);
});
