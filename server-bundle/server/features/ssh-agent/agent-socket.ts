import { createServer, type Server } from "node:net";
import { pipeline } from "node:stream";
import type { AgentMessage } from "#protocol/contract/ssh-agent.ts";
import { messagesOf, type Stream } from "#protocol/wire/stream.ts";
import { listenOn } from "../../../host/private-socket.ts";

/** OpenSSH's own bound on one message. */
const MAX_MESSAGE_BYTES = 256 * 1024;
const MAX_CONNECTIONS = 64;
const FAILURE = Buffer.of(5);

type Ask = (request: Buffer) => Promise<Buffer | undefined>;

/** An SSH agent at a path that never changes, which passes each request to the newest client that offers its own. */
export class AgentSocket {
  readonly path: string;
  readonly #clients: Ask[] = [];
  #server: Server | undefined;

  constructor(path: string) {
    this.path = path;
  }

  get hasClient(): boolean {
    return this.#clients.length > 0;
  }

  /** Uses a client's agent until its stream ends. */
  async useClientAgent(stream: Stream<AgentMessage, AgentMessage>): Promise<void> {
    const waiting = new Map<number, (reply?: Buffer) => void>();
    let lastId = 0;
    const ask: Ask = (request) =>
      new Promise((resolve) => {
        waiting.set(++lastId, resolve);
        void stream.send({ id: lastId, message: request.toString("base64") });
      });
    this.#clients.push(ask);
    try {
      await this.#listen();
      for await (const { id, message } of messagesOf(stream)) {
        waiting.get(id)?.(Buffer.from(message, "base64"));
        waiting.delete(id);
      }
    } finally {
      this.#clients.splice(this.#clients.indexOf(ask), 1);
      for (const giveUp of waiting.values()) giveUp();
    }
  }

  /**
   * Starts listening when a client first offers an agent. Before that, a connection to the path simply fails at once.
   */
  async #listen(): Promise<void> {
    if (this.#server?.listening) return;
    this.#server = createServer({ allowHalfOpen: true }, (socket) => {
      pipeline(
        socket,
        (requests: AsyncIterable<Buffer>) => this.#answerAll(requests),
        socket,
        () => {},
      );
    });
    this.#server.maxConnections = MAX_CONNECTIONS;
    await listenOn(
      this.#server.on("error", () => {}),
      this.path,
    );
  }

  async *#answerAll(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    let unread = Buffer.alloc(0);
    for await (const chunk of chunks) {
      unread = Buffer.concat([unread, chunk]);
      while (unread.length >= 4) {
        const end = 4 + unread.readUInt32BE(0);
        if (end > MAX_MESSAGE_BYTES) throw new Error("An agent request is too long.");
        if (end > unread.length) break;
        const reply = await this.#answer(unread.subarray(4, end));
        unread = unread.subarray(end);
        const length = Buffer.alloc(4);
        length.writeUInt32BE(reply.length);
        yield Buffer.concat([length, reply]);
      }
    }
  }

  /** If the client disconnects before it answers, the request goes to the next newest client. */
  async #answer(request: Buffer): Promise<Buffer> {
    for (let ask = this.#clients.at(-1); ask; ask = this.#clients.at(-1)) {
      const reply = await ask(request);
      if (reply) return reply;
    }
    return FAILURE;
  }
}
