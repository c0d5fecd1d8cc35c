import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { pipeline } from "node:stream/promises";
import { VibexError } from "#protocol/errors.ts";
import { serve, uncheckedService } from "#protocol/wire/callee.ts";
import { type LinkServiceApi, type LinkServiceTarget, linkServiceHandlers } from "#protocol/wire/link-service.ts";
import { socketTransport } from "#protocol/wire/transport.ts";
import { pipeSocket } from "../host/pipe-socket.ts";
import { userEnvironment } from "../host/user-environment.ts";

/**
 * Serves the link service (sockets and shells) on stdio until the link ends. The bridge outlives any one server, so an
 * upgrade needs no new login.
 */
export async function runBridge(): Promise<void> {
  await serve(
    socketTransport(pipeSocket(process.stdin, process.stdout)),
    uncheckedService<LinkServiceApi>(linkServiceHandlers(thisHost)),
  ).closed;
  process.exit();
}

const thisHost: LinkServiceTarget = {
  async openSocket(path) {
    const socket = connect({ path, allowHalfOpen: true });
    await once(socket, "connect").catch((cause: unknown) => {
      throw new VibexError("socket_unavailable", `Nothing listens at ${path}.`, { cause });
    });
    return socket;
  },
  async startShell() {
    const env = userEnvironment();
    const child = spawn("/bin/sh", [], { env, cwd: env.HOME });
    await once(child, "spawn");
    return {
      feed: (input) => pipeline(input, child.stdin),
      stdout: child.stdout,
      stderr: child.stderr,
      exitCode: once(child, "exit").then(() => child.exitCode ?? undefined),
      [Symbol.dispose]: () => void child.kill(),
    };
  },
};
