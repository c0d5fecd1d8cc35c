import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { VibexError } from "../errors.ts";
import { MAX_CALLS_IN_FLIGHT, MAX_ITEM_BYTES, STREAM_WINDOW_BYTES } from "../limits.ts";
import { serve, uncheckedService } from "./callee.ts";
import { Caller } from "./caller.ts";
import { BinaryKind, decodeBinary, encodeBinary } from "./frames.ts";
import { ResumableStream } from "./resumable.ts";
import { bytesOf, copyItems, whenAborted } from "./stream.ts";

const seeded = { seed: 20270102, numRuns: 60 };
const turn = () => new Promise((resolve) => setImmediate(resolve));

/** Two transports joined by queues that the test empties, so that it decides what is on the way. */
function link({ flowing = true } = {}) {
  const ends = [0, 1].map((side) => ({
    listener: undefined,
    queue: [],
    send(frame) {
      ends[side].queue.push(frame);
      if (flowing) setImmediate(() => deliver(side));
    },
    close: () => void setImmediate(cut),
  }));
  const deliver = (side) => {
    for (const frame of ends[side].queue.splice(0)) ends[1 - side].listener?.frame(frame);
  };
  const cut = () => {
    for (const end of ends) end.listener?.closed(new VibexError("connection_lost"));
  };
  return { client: ends[0], server: ends[1], deliver, cut };
}

function connect(handlers, options?) {
  const wires = link(options);
  const server = serve(wires.server, uncheckedService(handlers), { paced: true });
  return { ...wires, serverWire: server, caller: new Caller(wires.client, { paced: true }) };
}

const echo = (_input, stream) => copyItems(stream, stream);
const sized = (length) => Buffer.alloc(length, `${length} bytes, no two sizes alike`);

describe("frames", () => {
  test("a binary frame reads back as it was written", async () => {
    const frames = fc.record({
      kind: fc.constantFrom(...Object.values(BinaryKind)),
      lane: fc.nat(255),
      stream: fc.integer({ min: 0, max: 2 ** 32 - 1 }),
      payload: fc.uint8Array(),
    });
    await fc.assert(
      fc.property(frames, (frame) => {
        expect(decodeBinary(encodeBinary(frame))).toEqual({ ...frame });
      }),
      seeded,
    );
  });

  test("any junk either is ignored or closes the connection with a code of its own", async () => {
    const control = fc.record({
      type: fc.constantFrom("control", "rpc_request", "event"),
      op: fc.constantFrom("attach", "detach", "cancel", "goodbye"),
      stream: fc.jsonValue(),
      id: fc.jsonValue(),
      error: fc.jsonValue(),
    });
    const junk = fc.oneof(
      fc.uint8Array({ max: 8 }),
      fc.string(),
      fc.json(),
      control.map((frame) => JSON.stringify(frame)),
    );
    await fc.assert(
      fc.property(fc.array(junk), async (frames) => {
        const { client, serverWire } = connect({});
        for (const frame of frames) client.send(frame);
        await turn();
        expect([undefined, "frame_malformed"]).toContain(serverWire.reason?.code);
      }),
      { ...seeded, numRuns: 300 },
    );
  });
});

describe("calls", () => {
  test("a reply far larger than a frame arrives whole, and one past the limit is an error", async () => {
    const { caller } = connect({ text: ({ length }) => "é".repeat(length) });
    expect(await caller.call("text", { length: 400_000 })).toBe("é".repeat(400_000));
    await expect(caller.call("text", { length: MAX_ITEM_BYTES })).rejects.toMatchObject({ code: "frame_too_large" });
    await expect(caller.call("constructor", {})).rejects.toMatchObject({ code: "method_unknown" });
  });

  test("calls past the bound wait their turn", async () => {
    let active = 0;
    let most = 0;
    const { caller } = connect({
      async work({ n }) {
        most = Math.max(most, ++active);
        await turn();
        active--;
        return n;
      },
    });
    const numbers = Array.from({ length: 3 * MAX_CALLS_IN_FLIGHT }, (_, n) => n);
    expect(await Promise.all(numbers.map((n) => caller.call("work", { n })))).toEqual(numbers);
    expect(most).toBe(MAX_CALLS_IN_FLIGHT);
  });

  test("a cut settles every call and stream", async () => {
    const { caller, cut } = connect({
      never: () => new Promise(() => {}),
      idle: (_input, stream) => whenAborted(stream.signal),
    });
    const pending = [caller.call("never", {}), Array.fromAsync(caller.attach("idle", {}))];
    cut();
    for (const { reason } of await Promise.allSettled(pending)) expect(reason.code).toBe("connection_lost");
  });
});

describe("streams", () => {
  test("items of any size on several streams arrive whole and in order", async () => {
    const streams = fc.array(fc.array(fc.oneof(fc.nat(100), fc.nat(300_000)), { maxLength: 6 }), { maxLength: 4 });
    await fc.assert(
      fc.property(streams, async (plans) => {
        const { caller } = connect({ echo });
        for (const [index, received] of (
          await Promise.all(
            plans.map(async (lengths) => {
              const stream = caller.attach("echo", {});
              for (const length of lengths) void stream.write(sized(length));
              void stream.end();
              return Array.fromAsync(bytesOf(stream));
            }),
          )
        ).entries()) {
          expect(received.map((bytes) => Buffer.compare(bytes, sized(bytes.length)) || bytes.length)).toEqual(
            plans[index],
          );
        }
      }),
      { ...seeded, numRuns: 20 },
    );
  });

  test("a stream that nobody reads stops its sender, and no other stream", async () => {
    let sent = 0;
    const { caller } = connect({
      echo,
      async flood(_input, stream) {
        while (await stream.write(new Uint8Array(65_536))) sent += 65_536;
      },
    });
    caller.attach("flood", {});
    await expect.poll(() => sent).toBeGreaterThan(STREAM_WINDOW_BYTES - 2 * 65_536);
    const other = caller.attach("echo", {});
    void other.write(sized(500_000));
    expect((await bytesOf(other).next()).value).toHaveLength(500_000);
    expect(sent).toBeLessThanOrEqual(STREAM_WINDOW_BYTES + 65_536);
  });

  test("a keystroke goes ahead of bulk data that the link has no room for", async () => {
    const { caller, client, deliver } = connect(
      { idle: (_input, stream) => whenAborted(stream.signal) },
      { flowing: false },
    );
    const [bulk, keys] = [caller.attach("idle", {}), caller.attach("idle", {})];
    deliver(0);
    deliver(1);
    void bulk.write(new Uint8Array(10_000_000));
    const onTheWay = client.queue.reduce((total, frame) => total + frame.length, 0);
    expect(onTheWay).toBeLessThan(200_000);
    expect(await keys.write(Uint8Array.of(3))).toBe(true);
  });
});

test("a resumable stream delivers each item once, wherever it is cut", async () => {
  const steps = fc.array(fc.constantFrom("send", "send", "large", "up", "down", "cut"), { maxLength: 60 });
  await fc.assert(
    fc.property(steps, async (plan) => {
      const [near, far] = [new ResumableStream(), new ResumableStream()];
      void copyItems(far, far).then(() => far.end());
      const received = Array.fromAsync(near, ({ bytes, message }) => message ?? bytes.length);
      const dial = (resume, flowing) => {
        const wires = connect({ stream: (input, carrier) => far.runOver(carrier, input.resume) }, { flowing });
        near.runOver(wires.caller.attach("stream", { resume }), resume).catch(() => {});
        return wires;
      };
      let wires = dial(false, false);
      const sent = [];
      for (const step of plan) {
        if (step === "send") void near.send(sent.push(sent.length + 1));
        else if (step === "large") void near.write(new Uint8Array(sent[sent.push(300_000) - 1]));
        else if (step === "cut") {
          wires.cut();
          wires = dial(true, false);
        } else wires.deliver(step === "up" ? 0 : 1);
        await turn();
      }
      wires.cut();
      dial(true, true);
      void near.end();
      expect(await received).toEqual(sent);
    }),
    seeded,
  );
});
