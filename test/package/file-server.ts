import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

type Body = string | Uint8Array | undefined;

/** A mirror or a registry on loopback. It serves `files`, and asks `find` for any other path. */
export async function startFileServer(find?: (path: string) => Promise<Body>) {
  const files = new Map<string, Body>();
  const requests: { path: string; authorization?: string }[] = [];
  const server = createServer((request, response) => {
    const path = decodeURIComponent(request.url!);
    requests.push({ path, authorization: request.headers.authorization });
    Promise.resolve(files.get(path) ?? find?.(path)).then(
      (body) => response.writeHead(body === undefined ? 404 : 200).end(body),
      (error) => response.writeHead(500).end(String(error)),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    files,
    requests,
    async [Symbol.asyncDispose]() {
      server.closeAllConnections();
      await server[Symbol.asyncDispose]();
    },
  };
}
