import type { Client, Prompt } from "ssh2";
import { acknowledge, type Protocol, protocolOf } from "./protocol.ts";

export type AuthReply =
  | { readonly type: "success" | "key-would-do" | "password-expired" }
  | { readonly type: "failure"; readonly methods: readonly string[]; readonly partial: boolean }
  | { readonly type: "questions"; readonly text: string; readonly prompts: readonly Prompt[] };

/** The host's side of a login, as replies to wait for. */
export class AuthExchange {
  readonly protocol: Protocol;
  /** Resolves as soon as a request may be sent. */
  readonly ready: Promise<unknown>;
  /** The signature algorithms that the host says it accepts. */
  hostAccepts: readonly string[] = [];
  readonly #replies: AuthReply[] = [];
  #arrived = Promise.withResolvers<void>();

  constructor(client: Client) {
    this.protocol = protocolOf(client);
    const handlers = this.protocol._handlers;
    // The list of algorithms comes with the end of the key exchange, a round trip before the service is granted.
    const informed = Promise.withResolvers<void>();
    handlers.SERVICE_ACCEPT = () => {
      acknowledge(this.protocol);
      informed.resolve();
    };
    handlers.EXT_INFO = (_, extensions) => {
      this.hostAccepts = extensions.find(({ name }) => name === "server-sig-algs")?.algs ?? this.hostAccepts;
      informed.resolve();
    };
    this.ready = Promise.all([informed.promise, new Promise((resolve) => client.once("handshake", resolve))]);

    client.once("ready", () => this.#push({ type: "success" }));
    handlers.USERAUTH_FAILURE = (_, methods, partial) => {
      acknowledge(this.protocol);
      this.#push({ type: "failure", methods, partial });
    };
    handlers.USERAUTH_PK_OK = () => this.#push({ type: "key-would-do" });
    handlers.USERAUTH_PASSWD_CHANGEREQ = () => this.#push({ type: "password-expired" });
    handlers.USERAUTH_INFO_REQUEST = (_, name, instructions, prompts) =>
      this.#push({ type: "questions", text: `${name}\n${instructions}`.trim(), prompts });
  }

  async reply(): Promise<AuthReply> {
    for (;;) {
      const reply = this.#replies.shift();
      if (reply) return reply;
      this.#arrived = Promise.withResolvers();
      await this.#arrived.promise;
    }
  }

  #push(reply: AuthReply): void {
    this.#replies.push(reply);
    this.#arrived.resolve();
  }
}
