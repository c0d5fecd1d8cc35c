import type { Client, Prompt } from "ssh2";
import { type LoginRequests, takeOverLogin } from "./ssh2-private-api.ts";

export type AuthReply =
  | { readonly type: "success" | "key-acceptable" | "password-expired" }
  | { readonly type: "failure"; readonly methods: readonly string[]; readonly partial: boolean }
  | { readonly type: "questions"; readonly text: string; readonly prompts: readonly Prompt[] };

/** The messages of one login: `requests` sends them, and `reply` waits for the host's next one. */
export class AuthExchange {
  readonly requests: LoginRequests;
  /** Resolves as soon as a request may be sent. */
  readonly ready: Promise<unknown>;
  /** The signature algorithms that the host says it accepts. */
  hostAccepts: readonly string[] = [];
  readonly #replies: AuthReply[] = [];
  #arrived = Promise.withResolvers<void>();

  constructor(client: Client) {
    // The host's list of algorithms arrives with the end of the key exchange, a round trip before it accepts the login
    // service. Only a host that sends no list makes the first request wait for that.
    const canSend = Promise.withResolvers<void>();
    this.requests = takeOverLogin(client, {
      onServiceAccepted: () => canSend.resolve(),
      onExtensions: (extensions) => {
        this.hostAccepts = extensions.find(({ name }) => name === "server-sig-algs")?.algs ?? this.hostAccepts;
        canSend.resolve();
      },
      onFailure: (methods, partial) => this.#push({ type: "failure", methods, partial }),
      onKeyAcceptable: () => this.#push({ type: "key-acceptable" }),
      onPasswordExpired: () => this.#push({ type: "password-expired" }),
      onQuestions: (name, instructions, prompts) =>
        this.#push({ type: "questions", text: `${name}\n${instructions}`.trim(), prompts }),
    });
    client.once("ready", () => this.#push({ type: "success" }));
    this.ready = Promise.all([canSend.promise, new Promise((resolve) => client.once("handshake", resolve))]);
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
