import { PassThrough } from "node:stream";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { socketTransport } from "./transport.ts";

test("frames survive being split anywhere", async () => {
  const frames = fc.array(fc.oneof(fc.string({ unit: "grapheme" }), fc.uint8Array()));
  await fc.assert(
    fc.property(frames, fc.integer({ min: 1, max: 40 }), (sent, step) => {
      const written = new PassThrough();
      const sender = socketTransport(written.pause());
      for (const frame of sent) sender.send(frame);
      const bytes = written.read() ?? Buffer.alloc(0);
      const socket = new PassThrough();
      const received = [];
      socketTransport(socket).listener = {
        frame: (frame) => received.push(typeof frame === "string" ? frame : Uint8Array.from(frame)),
        closed() {},
      };
      for (let at = 0; at < bytes.length; at += step) socket.emit("data", bytes.subarray(at, at + step));
      expect(received).toEqual(sent);
    }),
    { seed: 20270102 },
  );
});

test("a frame past the limit is refused on its length alone", async () => {
  const socket = new PassThrough();
  const closed = new Promise((resolve) => {
    socketTransport(socket).listener = { frame() {}, closed: resolve };
  });
  socket.write(Uint8Array.of(0x7f, 0xff, 0xff, 0xff));
  expect(await closed).toMatchObject({ code: "frame_too_large" });
});
