import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { build } from "esbuild";
import type { Runtime } from "#client/runtime.ts";
import type { Account } from "../support/machine.ts";

/** Runs web-server.ts in a terminal on the host, with the server's own Node, on a port that is free on this machine. */
export async function startWebServer({ account, runtime }: { account: Account; runtime: Runtime }) {
  const entryPoints = [join(import.meta.dirname, "web-server.ts")];
  const { outputFiles } = await build({ entryPoints, bundle: true, platform: "node", write: false });
  await account.writeFile("web-server.cjs", outputFiles[0].contents);
  const { pids } = await runtime.call("runtime.status", {});
  const node = await account.exec(`readlink /proc/${pids.server}/exe`);
  // Docker gives a container an IPv6 loopback only where the machine has one.
  const second = (await account.tryExec("grep -q lo /proc/net/if_inet6")).exitCode === 0 ? "::1" : "0.0.0.0";
  const port = await quietPort();
  using watch = await runtime.attach("port.watch", {});
  const { id, pid } = await runtime.call("terminal.create", { command: [node, "web-server.cjs", `${port}`, second] });
  for await (const { message } of watch) if (message?.ports.length === 2) break;
  const close = async () => {
    await runtime.call("terminal.close", { terminal: id });
  };
  return { port, second, pid, [Symbol.asyncDispose]: close };
}

/** Free, and below the range from which the system hands ports to other tests' sockets, so that it stays free. */
async function quietPort(): Promise<number> {
  const port = randomInt(20_000, 30_000);
  const server = createServer().listen(port, "127.0.0.1");
  try {
    await once(server, "listening");
  } catch {
    return quietPort();
  }
  await server[Symbol.asyncDispose]();
  return port;
}
