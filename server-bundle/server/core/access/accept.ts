import type { Welcome } from "#protocol/contract/runtime.ts";
import { VibexError } from "#protocol/errors.ts";
import { CLIENT_SILENCE_TIMEOUT_MS, HELLO_TIMEOUT_MS } from "#protocol/limits.ts";
import { type Service, serve } from "#protocol/wire/callee.ts";
import type { ControlFrame } from "#protocol/wire/frames.ts";
import type { Transport } from "#protocol/wire/transport.ts";
import type { ServerContext } from "../context.ts";
import type { Device } from "./devices.ts";
import { challenge } from "./hello.ts";
import type { Identity } from "./identity.ts";

/** What the server needs to admit clients. Every route shares one. */
export interface Admission extends Pick<ServerContext, "devices" | "events" | "log" | "status"> {
  readonly identity: Identity;
  /** Returns the service that checks, audits and answers this device's calls. */
  readonly serviceFor: (device: Device) => Service;
}

/**
 * Runs the hello on a new connection from any route, and serves Remote v2 on it if the client proves to be a paired
 * device. Otherwise it tells the client why not, and closes the transport.
 *
 * `opening` holds the client's `min`, `max` and `nonce`, unchecked, however the route carried them. The route itself
 * must limit the number of its connections and the size of a frame.
 */
export function accept(transport: Transport, opening: unknown, admission: Admission): void {
  const { identity, devices, log } = admission;
  const send = (frame: ControlFrame): void => transport.send(JSON.stringify(frame));
  const refuse = (thrown: unknown): void => {
    const error = VibexError.from(thrown);
    clearTimeout(deadline);
    log.warn({ code: error.code }, "refused a connection");
    transport.listener = undefined;
    send({ type: "control", op: "goodbye", error: error.toJSON() });
    transport.close();
  };
  const deadline = setTimeout(() => refuse(new VibexError("hello_required")), HELLO_TIMEOUT_MS);
  try {
    const hello = challenge(opening, identity, admission.status().version);
    // Set before the challenge is sent, as a transport may deliver the answer synchronously.
    transport.listener = {
      closed: refuse,
      frame(frame) {
        clearTimeout(deadline);
        try {
          serveDevice(transport, devices.admit(hello.check(frame)), admission);
        } catch (error) {
          refuse(error);
        }
      },
    };
    send(hello.frame);
  } catch (error) {
    refuse(error);
  }
}

function serveDevice(transport: Transport, device: Device, admission: Admission): void {
  const { devices, events, log } = admission;
  const wire = serve(transport, admission.serviceFor(device), { paced: true });
  const welcome: Welcome = { deviceId: device.id, permission: device.permission, status: admission.status() };
  wire.sendJson({ type: "control", op: "welcome", welcome });
  devices.track(wire, device);
  events.subscribe(wire);
  log.info({ device: device.id }, "client connected");
  const watchdog = setInterval(() => {
    if (performance.now() - wire.lastReceivedAt > CLIENT_SILENCE_TIMEOUT_MS) wire.close();
  }, CLIENT_SILENCE_TIMEOUT_MS / 4);
  void wire.closed.then(({ code }) => {
    clearInterval(watchdog);
    log.info({ device: device.id, code }, "client left");
  });
}
