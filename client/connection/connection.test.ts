import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { VibexError } from "#protocol/errors.ts";
import { HEARTBEAT_INTERVAL_MS, HEARTBEAT_TIMEOUT_MS, OFFLINE_TIMEOUT_MS } from "#protocol/limits.ts";
import { serve } from "#protocol/wire/callee.ts";
import { Runtime } from "../runtime.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const pass = (milliseconds = 0) => vi.advanceTimersByTimeAsync(milliseconds);
const keys = { deviceName: "test", publicKey: () => "device", sign: () => "signature", verify: () => true };

/** A dialer whose server does the hello in memory, and then runs the real wire. */
class FakeDialer {
  /** When each attempt began, and whether it was before the first welcome. */
  attempts = [];
  calls = [];
  /** While set, each attempt fails with this code. */
  failsWith;
  /** While set, frames are lost without a sign. */
  isSilent = false;
  holdsReplies = false;
  isDisposed = false;
  cut = () => {};

  async dial(attempt) {
    this.attempts.push({ at: Date.now(), isFirst: attempt.isFirst });
    if (this.failsWith) throw new VibexError(this.failsWith);
    return { ...(await attempt.greet({ serverKey: "server", reach: () => () => this.#open() })), via: "fake" };
  }

  async [Symbol.asyncDispose]() {
    this.isDisposed = true;
  }

  #open() {
    const ends = [0, 1].map((side) => ({
      listener: undefined,
      send: (frame) => this.isSilent || queueMicrotask(() => ends[1 - side].listener?.frame(frame)),
      close() {},
    }));
    const [client, server] = ends;
    this.cut = () => {
      for (const end of ends) end.listener?.closed(new VibexError("connection_lost"));
    };
    const call = async ({ method, key }) => {
      this.calls.push({ method, key });
      return this.holdsReplies ? new Promise(() => {}) : "done";
    };
    server.listener = {
      frame() {
        serve(server, { call }).sendJson({ type: "control", op: "welcome", welcome: { permission: "full-control" } });
      },
      closed() {},
    };
    server.send(JSON.stringify({ type: "control", op: "challenge", revision: 1, generation: 1, nonce: "n" }));
    return client;
  }
}

async function connect(settings = {}, options = {}) {
  const dialer = Object.assign(new FakeDialer(), settings);
  const runtime = new Runtime({ dialer, keys, ...options });
  const { connection } = runtime;
  await pass();
  return {
    dialer,
    runtime,
    connection,
    gaps: () => dialer.attempts.slice(2).map(({ at }, i) => at - dialer.attempts[i + 1].at),
  };
}

describe("the first connection", () => {
  test("is not retried when the host cannot be reached, because the user is waiting", async () => {
    const { dialer, connection } = await connect({ failsWith: "link_lost" });
    await pass(60_000);
    expect(connection.state).toMatchObject({ phase: "ended", error: { code: "link_lost" } });
    expect(dialer.attempts).toHaveLength(1);
    expect(dialer.isDisposed).toBe(true);
  });

  test("is retried a few times when the server only closes its socket", async () => {
    const { dialer, connection } = await connect({ failsWith: "connection_lost" });
    await pass(60_000);
    expect(connection.state).toMatchObject({ phase: "ended", error: { code: "connection_lost" } });
    expect(dialer.attempts.map(({ isFirst }) => isFirst)).toEqual(Array(6).fill(true));
  });

  test("gives up on a server that never says hello", async () => {
    const { connection } = await connect({ isSilent: true });
    await pass(19_000);
    expect(connection.state.phase).toBe("connecting");
    await pass(1_000);
    expect(connection.state).toMatchObject({ phase: "ended", error: { code: "server_unresponsive" } });
  });

  test("sends no proof to a server that cannot prove its own key", async () => {
    const sign = vi.fn();
    const { connection } = await connect({}, { keys: { ...keys, sign, verify: () => false } });
    expect(connection.state).toMatchObject({ phase: "ended", error: { code: "server_identity_mismatch" } });
    expect(sign).not.toHaveBeenCalled();
  });
});

describe("after a drop", () => {
  async function dropped(failsWith?) {
    const world = await connect();
    await pass(2_000);
    world.dialer.failsWith = failsWith;
    world.dialer.cut();
    await pass();
    return world;
  }

  test("it dials again at once, and that attempt may not install or upgrade", async () => {
    const { dialer, connection } = await dropped();
    expect(connection.state.phase).toBe("ready");
    expect(dialer.attempts.map(({ isFirst }) => isFirst)).toEqual([true, false]);
  });

  test("it waits longer and longer, up to five seconds, and never gives up", async () => {
    const { dialer, connection, gaps } = await dropped("link_lost");
    await pass(3_600_000);
    expect(connection.state).toMatchObject({ phase: "reconnecting", error: { code: "link_lost" } });
    expect(gaps()[0]).toBeLessThanOrEqual(150);
    expect(Math.min(...gaps().slice(12))).toBeGreaterThanOrEqual(2_500);
    expect(Math.max(...gaps())).toBeLessThanOrEqual(5_050);
    dialer.failsWith = undefined;
    await pass(5_050);
    expect(connection.state.phase).toBe("ready");
  });

  test("a key press skips the wait, but a held key does not flood the host", async () => {
    const { dialer, connection } = await dropped("link_lost");
    await pass(60_000);
    const before = dialer.attempts.length;
    for (let elapsed = 0; elapsed < 1_000; elapsed += 5) {
      connection.reprobe();
      await pass(5);
    }
    expect(dialer.attempts.length - before).toBeGreaterThanOrEqual(15);
    expect(dialer.attempts.length - before).toBeLessThanOrEqual(21);
  });

  test("a fault that no retry can mend ends the connection, and fails the calls that wait", async () => {
    const { runtime, dialer } = await dropped("device_revoked");
    await expect(runtime.call("runtime.status", {})).rejects.toMatchObject({ code: "device_revoked" });
    await pass(60_000);
    expect(dialer.attempts).toHaveLength(2);
  });

  test("a call that was under way is sent again under the same key", async () => {
    const { runtime, dialer } = await connect({ holdsReplies: true });
    const reply = runtime.call("terminal.create", {});
    await pass(2_000);
    dialer.holdsReplies = false;
    dialer.cut();
    await pass();
    expect(await reply).toBe("done");
    const first = { method: "terminal.create", key: expect.any(String) };
    expect(dialer.calls).toEqual([first, dialer.calls[0]]);
  });

  test("a call waits for the link only so long", async () => {
    const { runtime, connection } = await dropped("link_lost");
    const failed = vi.fn();
    runtime.call("runtime.status", {}).catch(failed);
    await pass(OFFLINE_TIMEOUT_MS - 1);
    expect(failed).not.toHaveBeenCalled();
    await pass(1);
    expect(failed).toHaveBeenCalledWith(expect.objectContaining({ code: "link_lost" }));
    expect(connection.state.phase).toBe("reconnecting");
  });

  test("closing stops the retries and leaves no timer", async () => {
    const { runtime, connection, dialer } = await dropped("link_lost");
    await pass(60_000);
    await Promise.all([runtime[Symbol.asyncDispose](), pass(50)]);
    expect(connection.state).toMatchObject({ phase: "ended", error: { code: "cancelled" } });
    expect(dialer.isDisposed).toBe(true);
    expect(vi.getTimerCount()).toBe(0);
  });
});

describe("a link that goes silent", () => {
  test("is noticed by the heartbeat, which leaves an idle one alone", async () => {
    const { dialer, connection } = await connect();
    await pass(600_001);
    expect(dialer.attempts).toHaveLength(1);
    dialer.isSilent = true;
    await pass(HEARTBEAT_INTERVAL_MS + HEARTBEAT_TIMEOUT_MS + 1);
    expect(connection.state).toMatchObject({ phase: "reconnecting", error: { code: "server_unresponsive" } });
  });

  test("is noticed sooner after the computer has slept", async () => {
    const { dialer, connection } = await connect();
    dialer.isSilent = true;
    vi.setSystemTime(Date.now() + 3_600_000);
    await pass(HEARTBEAT_INTERVAL_MS + 2_001);
    expect(connection.state.phase).toBe("reconnecting");
  });
});
