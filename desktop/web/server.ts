import { hash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { WebSocketServer } from "ws";
import { BRIDGE_PATH, BRIDGE_PROTOCOL, SESSION_PATH } from "#desktop/bridge/shell.ts";
import { readAsset } from "#desktop/host/assets.ts";
import type { Desktop } from "#desktop/host/desktop.ts";
import { serveWindow } from "#desktop/host/serve-window.ts";
import { MAX_FRAME_BYTES } from "#protocol/limits.ts";
import { webSocketTransport } from "#protocol/wire/transport.ts";

export interface WebServer extends AsyncDisposable {
  /** Makes a link that opens the app once. An earlier one that was never used stops working. */
  newLink(): string;
}

/**
 * Serves the app on 127.0.0.1. Its files are public. The bridge needs a session, which starts from a single-use link.
 */
export async function serveOnLoopback(desktop: Desktop): Promise<WebServer> {
  // Secrets are kept as digests, so that the time a comparison takes reveals nothing about them.
  let linkDigest: string | undefined;
  const sessionDigests = new Set<string>();

  const server = createServer(
    (request, response) => void handleRequest(request, response).catch(() => response.destroy()),
  );
  await once(server.listen({ host: "127.0.0.1", port: 0 }), "listening");
  const authority = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const origin = `http://${authority}`;
  const isFromOurPage = ({ headers }: IncomingMessage) => headers.host === authority && headers.origin === origin;

  async function handleRequest(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const { method, url = "", headers } = request;
    if (headers.host !== authority) return response.writeHead(403).end();
    if (method === "POST" && url === SESSION_PATH) {
      const token = headers.authorization?.replace(/^Bearer /, "") ?? "";
      if (!isFromOurPage(request) || digest(token) !== linkDigest) return response.writeHead(403).end();
      linkDigest = undefined;
      const secret = newSecret();
      sessionDigests.add(digest(secret));
      return response.writeHead(200, { "cache-control": "no-store", "content-type": "text/plain" }).end(secret);
    }
    const asset = method === "GET" ? await readAsset(url) : undefined;
    return asset ? response.writeHead(200, asset.headers).end(asset.body) : response.writeHead(404).end();
  }

  const sockets = new WebSocketServer({
    server,
    path: BRIDGE_PATH,
    maxPayload: MAX_FRAME_BYTES,
    handleProtocols: () => BRIDGE_PROTOCOL,
    verifyClient: ({ req }: { req: IncomingMessage }) => {
      const secret = req.headers["sec-websocket-protocol"]?.split(",")[1]?.trim() ?? "";
      return isFromOurPage(req) && sessionDigests.has(digest(secret));
    },
  }).on("connection", (socket) => serveWindow(desktop, webSocketTransport(socket)));

  return {
    newLink() {
      const token = newSecret();
      linkDigest = digest(token);
      return `${origin}/#${token}`;
    },
    async [Symbol.asyncDispose]() {
      for (const socket of sockets.clients) socket.terminate();
      server.closeAllConnections();
      await server[Symbol.asyncDispose]();
    },
  };
}

function newSecret(): string {
  return randomBytes(32).toString("base64url");
}

function digest(secret: string): string {
  return hash("sha256", secret);
}
