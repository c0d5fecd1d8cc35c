import type { Socket } from "node:net";
import { hostname } from "node:os";
import type { Runtime } from "#client/runtime.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { splice } from "#protocol/wire/splice.ts";
import { openLoopbackTunnel } from "#tunnels/loopback-tunnel.ts";

export interface ForwardOptions {
  /** A port on the host's loopback address. Nothing has to be listening on it yet. */
  readonly port: number;
  /** By default the same number if it is free, and otherwise any. */
  readonly localPort?: number;
  /** Called for each connection that fails. The forward stays open. */
  readonly onFailure?: (error: VibexError) => void;
}

export interface Forward extends AsyncDisposable {
  readonly port: number;
  readonly localPort: number;
}

/** Listens on 127.0.0.1 until it is disposed of. A connection made while the link is down waits for it. */
export async function forwardPort(runtime: Runtime, options: ForwardOptions): Promise<Forward> {
  const { port, localPort, onFailure = () => {} } = options;
  const { status } = await runtime.ready();
  // A WSL distro has the same host name as its Windows, but by default a separate loopback, so it is another machine.
  const isThisMachine = process.platform !== "win32" && status.hostname === hostname();
  if (isThisMachine && localPort === port) {
    throw new VibexError("port_in_use", `The host is this machine, so port ${port} would lead to itself.`);
  }

  const listen = (wanted: number) => openLoopbackTunnel({ port: wanted, join });
  const tunnel = await listen(localPort ?? (isThisMachine ? 0 : port)).catch((error: unknown) => {
    if (localPort !== undefined || !hasCode(error, "port_in_use")) throw error;
    return listen(0);
  });
  return { port, localPort: tunnel.port, [Symbol.asyncDispose]: () => tunnel[Symbol.asyncDispose]() };

  async function join(socket: Socket): Promise<void> {
    try {
      await splice(await runtime.attach("port.connect", { port }), socket);
    } catch (error) {
      onFailure(VibexError.from(error));
      throw error;
    }
  }
}
