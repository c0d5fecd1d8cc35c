import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { type Direction, Lane, type LinkShape, Wire } from "./wire.ts";

/** A network between a client and a port on loopback, which a test can slow down and break. */
export class TcpProxy implements AsyncDisposable {
  /** Where new connections lead. */
  targetPort: number;
  /** How many connections have arrived, refused ones included. */
  connections = 0;
  readonly #wires = { up: new Wire(), down: new Wire() };
  readonly #open = new Set<{ sockets: Socket[]; lanes: Lane[] }>();
  readonly #server = createServer({ noDelay: true, allowHalfOpen: true }, (client) => this.#accept(client));
  #state: "open" | "stalled" | "refusing" = "open";

  static async start(targetPort: number): Promise<TcpProxy> {
    const proxy = new TcpProxy(targetPort);
    await once(proxy.#server.listen(0, "127.0.0.1"), "listening");
    return proxy;
  }

  private constructor(targetPort: number) {
    this.targetPort = targetPort;
  }

  get port(): number {
    return (this.#server.address() as AddressInfo).port;
  }

  get openConnections(): number {
    return this.#open.size;
  }

  /** Bytes delivered so far. `up` is from the client to the host. */
  get bytes(): Record<Direction, number> {
    return { up: this.#wires.up.delivered, down: this.#wires.down.delivered };
  }

  /** Sets delay and rate for all connections. With nothing given, the link is as fast as loopback again. */
  shape(shape: LinkShape = {}): void {
    this.#wires.up.shape = shape;
    this.#wires.down.shape = shape;
  }

  /** Stops relaying without closing anything, on new connections too, until `restore`. Nothing is lost. */
  stall(): void {
    this.#state = "stalled";
    for (const lane of this.#lanes()) lane.hold();
  }

  /** Stalls only the present connections, as a laptop's sleep or a change of network does. New ones work. */
  strand(): void {
    for (const lane of this.#lanes()) lane.hold();
  }

  /** Resets the present connections, losing what is on the way. New ones work. */
  cut(): void {
    for (const { sockets } of this.#open) for (const socket of sockets) reset(socket);
  }

  /** Cuts once this many more bytes have been delivered, and resolves then. */
  cutAfter(bytes: number, direction: Direction = "up"): Promise<void> {
    return new Promise((resolve) => {
      this.#wires[direction].after(bytes, () => {
        this.cut();
        resolve();
      });
    });
  }

  /** Cuts, and resets each new connection until `restore`. The port stays bound, so nobody else can take it. */
  refuse(): void {
    this.#state = "refusing";
    this.cut();
  }

  /** Undoes `stall`, `strand` and `refuse`. */
  restore(): void {
    this.#state = "open";
    for (const lane of this.#lanes()) lane.release();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.refuse();
    await this.#server[Symbol.asyncDispose]();
  }

  #lanes(): Lane[] {
    return [...this.#open].flatMap(({ lanes }) => lanes);
  }

  #accept(client: Socket): void {
    this.connections++;
    if (this.#state === "refusing") return reset(client.on("error", () => {}));
    const host = connect({ host: "127.0.0.1", port: this.targetPort, noDelay: true, allowHalfOpen: true });
    // The client may speak after two one-way trips, the host after three.
    const lanes = [new Lane(client, host, this.#wires.up, 2), new Lane(host, client, this.#wires.down, 3)];
    const connection = { sockets: [client, host], lanes };
    this.#open.add(connection);
    if (this.#state === "stalled") for (const lane of lanes) lane.hold();
    for (const socket of connection.sockets) {
      socket.on("close", () => {
        if (client.destroyed && host.destroyed) this.#open.delete(connection);
      });
    }
  }
}

/** A loopback port on which nothing listens. */
export async function closedPort(): Promise<number> {
  await using server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

function reset(socket: Socket): void {
  // A reset is refused on a socket that has begun to shut down, and would wait on one that is still connecting.
  if (socket.connecting || socket.writableEnded || socket.destroyed) socket.destroy();
  else socket.resetAndDestroy();
}
