import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { pipeline } from "node:stream/promises";
import { VibexError } from "#protocol/errors.ts";
import { type RelayApi, type RelayTarget, relayHandlers } from "#protocol/relay.ts";
import { serve, trustingService } from "#protocol/wire/callee.ts";
import { type ByteSocket, socketTransport } from "#protocol/wire/transport.ts";
import { userEnvironment } from "./lifecycle/user-environment.ts";

/** Serves the relay on stdio, until the link ends. It outlasts any one server, so an upgrade needs no new login. */
export async function runBridge(): Promise<void> {
  await serve(socketTransport(stdio()), trustingService<RelayApi>(relayHandlers(thisHost))).closed;
  process.exit();
}

const thisHost: RelayTarget = {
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

/** Quicker than `Duplex.from`, which waits for each write before it makes the next. */
function stdio(): ByteSocket {
  const { stdin, stdout } = process;
  stdout.on("error", (error: Error) => stdin.destroy(error));
  return {
    on: (event: string, listener: (value: never) => void) => stdin.on(event, listener as () => void),
    write: (chunk, done) => stdout.write(chunk, done),
    end: (done) => stdout.end(done),
    cork: () => stdout.cork(),
    uncork: () => stdout.uncork(),
    pause: () => stdin.pause(),
    resume: () => stdin.resume(),
    destroy: (error) => stdin.destroy(error),
  };
}
