import { createServer, type Server } from "node:http";
import { WebSocketServer } from "ws";
import { VibexError } from "#protocol/errors.ts";
import { HELLO_TIMEOUT_MS, MAX_FRAME_BYTES } from "#protocol/limits.ts";
import { HELLO_PATH } from "#protocol/session/hello.ts";
import { webSocketTransport } from "#protocol/wire/transport.ts";
import { type Admission, accept } from "./access/accept.ts";

const MAX_CONNECTIONS = 512;
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/;
/** How long a client gets to complete the WebSocket's closing handshake. */
const CLOSE_TIMEOUT_MS = 2_000;

/** The HTTP server that upgrades connections to WebSockets, and hands each to `accept`. */
export function createWebSocketListener(admission: Admission): Server {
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
    // Any web page can reach the loopback tunnel. Browsers always send an Origin header, so refuse requests that have
    // one.
    if (url?.pathname !== HELLO_PATH || request.headers.origin || !LOOPBACK_HOST.test(request.headers.host ?? "")) {
      socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n");
      return;
    }
    clearTimeout(deadlines.get(socket));
    // Cork the socket, so that the upgrade's reply and the challenge are sent together.
    socket.cork();
    webSockets.handleUpgrade(request, socket, head, (webSocket) =>
      accept(webSocketTransport(webSocket), Object.fromEntries(url.searchParams), admission),
    );
    socket.uncork();
  });
  return server;
}
