import { createServer, type Server } from "node:http";
import { type WebSocket, WebSocketServer } from "ws";
import type { Welcome } from "#protocol/contract/runtime.ts";
import { VibexError } from "#protocol/errors.ts";
import { CLIENT_SILENCE_MS, HELLO_TIMEOUT_MS, MAX_FRAME_BYTES } from "#protocol/limits.ts";
import { HELLO_PATH } from "#protocol/session/hello.ts";
import { type Service, serve } from "#protocol/wire/callee.ts";
import type { ControlFrame } from "#protocol/wire/frames.ts";
import { type Transport, webSocketTransport } from "#protocol/wire/transport.ts";
import type { Device } from "./access/devices.ts";
import { challenge } from "./access/hello.ts";
import type { Identity } from "./access/identity.ts";
import type { ServerContext } from "./context.ts";

const MAX_CONNECTIONS = 512;
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/;
/** How long a connection that has been told goodbye may take to go. */
const CLOSE_TIMEOUT_MS = 2_000;

/** Accepts WebSockets, and serves Remote v2 on those that prove themselves. */
export function createGateway(
  context: ServerContext,
  identity: Identity,
  serviceFor: (device: Device) => Service,
): Server {
  const { devices, events, log } = context;
  const options = { noServer: true, maxPayload: MAX_FRAME_BYTES, closeTimeout: CLOSE_TIMEOUT_MS };
  const webSockets = new WebSocketServer(options);
  const server = createServer((_request, response) => {
    response.writeHead(426, { connection: "close", "content-type": "application/json" });
    response.end(JSON.stringify({ error: new VibexError("hello_required") }));
  });
  server.maxConnections = MAX_CONNECTIONS;
  const deadlines = new WeakMap<object, NodeJS.Timeout>();
  server.on("connection", (socket) => {
    const deadline = setTimeout(() => socket.destroy(), HELLO_TIMEOUT_MS);
    deadlines.set(socket, deadline);
    socket.on("close", () => clearTimeout(deadline));
  });
  server.on("upgrade", (request, socket, head) => {
    const url = URL.parse(request.url ?? "", "http://localhost");
    // Any web page can reach the loopback tunnel, and browsers always name its origin.
    if (url?.pathname !== HELLO_PATH || request.headers.origin || !LOOPBACK_HOST.test(request.headers.host ?? "")) {
      socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n");
      return;
    }
    clearTimeout(deadlines.get(socket));
    // The upgrade's reply and the challenge leave together.
    socket.cork();
    webSockets.handleUpgrade(request, socket, head, (webSocket) => greet(webSocket, url.searchParams));
    socket.uncork();
  });
  return server;

  function greet(webSocket: WebSocket, query: URLSearchParams): void {
    const transport = webSocketTransport(webSocket);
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
      const hello = challenge(query, identity, context.status().version);
      send(hello.frame);
      transport.listener = {
        closed: refuse,
        frame(frame) {
          clearTimeout(deadline);
          try {
            admit(transport, devices.admit(hello.check(frame)));
          } catch (error) {
            refuse(error);
          }
        },
      };
    } catch (error) {
      refuse(error);
    }
  }

  function admit(transport: Transport, device: Device): void {
    const wire = serve(transport, serviceFor(device), { paced: true });
    const welcome: Welcome = { deviceId: device.id, permission: device.permission, status: context.status() };
    wire.sendJson({ type: "control", op: "welcome", welcome });
    devices.track(wire, device);
    events.subscribe(wire);
    log.info({ device: device.id }, "client connected");
    const watchdog = setInterval(() => {
      if (performance.now() - wire.lastReceivedAt > CLIENT_SILENCE_MS) wire.close();
    }, CLIENT_SILENCE_MS / 4);
    void wire.closed.then(({ code }) => {
      clearInterval(watchdog);
      log.info({ device: device.id, code }, "client left");
    });
  }
}
