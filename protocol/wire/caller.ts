import { VibexError } from "../errors.ts";
import { MAX_CALLS_IN_FLIGHT } from "../limits.ts";
import type {
  Api,
  AttachInputOf,
  AttachmentName,
  AttachOptions,
  CallerStream,
  CallOptions,
  InputOf,
  MethodName,
  OutputOf,
} from "./api.ts";
import type { ControlFrame, EventFrame, JsonFrame, RequestFrame } from "./frames.ts";
import type { Transport } from "./transport.ts";
import { Wire, type WireOptions } from "./wire.ts";

export interface CallerOptions extends WireOptions {
  /** Gets events, and the control frames that are not about a call or a stream. */
  readonly onFrame?: (frame: EventFrame | ControlFrame) => void;
}

interface PendingCall {
  readonly request: RequestFrame;
  readonly reply: PromiseWithResolvers<unknown>;
  readonly onProgress: CallOptions["onProgress"];
}

/** The side of one connection that makes calls and opens streams. */
export class Caller<A extends Api> implements Disposable {
  readonly wire: Wire;
  readonly #onFrame: CallerOptions["onFrame"];
  readonly #waiting = new Map<number, PendingCall>();
  readonly #inFlight = new Map<number, PendingCall>();
  #lastId = 0;

  constructor(transport: Transport, options: CallerOptions = {}) {
    this.#onFrame = options.onFrame;
    this.wire = new Wire(transport, (frame) => this.#receive(frame), options);
    void this.wire.closed.then((reason) => {
      for (const { reply } of [...this.#inFlight.values(), ...this.#waiting.values()]) reply.reject(reason);
    });
  }

  get closed(): Promise<VibexError> {
    return this.wire.closed;
  }

  async call<Name extends MethodName<A>>(
    method: Name,
    input: InputOf<A, Name>,
    { key, deadlineMs, signal, onProgress }: CallOptions = {},
  ): Promise<OutputOf<A, Name>> {
    if (this.wire.reason) throw this.wire.reason;
    if (signal?.aborted) throw VibexError.from(signal.reason);
    const id = ++this.#lastId;
    const reply = Promise.withResolvers<unknown>();
    const cancel = (): void => {
      // A call that was sent counts as in flight until its reply arrives, because the other side counts it that way
      // too.
      if (!this.#waiting.delete(id)) this.wire.sendJson({ type: "control", op: "cancel", id });
      reply.reject(VibexError.from(signal?.reason));
    };
    signal?.addEventListener("abort", cancel, { once: true });
    this.#waiting.set(id, { request: { type: "rpc_request", id, method, input, key, deadlineMs }, reply, onProgress });
    this.#sendWaiting();
    try {
      return (await reply.promise) as OutputOf<A, Name>;
    } finally {
      signal?.removeEventListener("abort", cancel);
    }
  }

  /** Opens a stream, which is usable at once. If the other side refuses it, the stream fails with that error. */
  attach<Name extends AttachmentName<A>>(
    name: Name,
    input: AttachInputOf<A, Name>,
    { window }: AttachOptions = {},
  ): CallerStream<A, Name> {
    const stream = ++this.#lastId;
    this.wire.sendJson({ type: "control", op: "attach", stream, name, input });
    return this.wire.openStream(stream, window);
  }

  [Symbol.dispose](): void {
    this.wire.close();
  }

  #sendWaiting(): void {
    for (const [id, call] of this.#waiting) {
      if (this.#inFlight.size >= MAX_CALLS_IN_FLIGHT) return;
      this.#waiting.delete(id);
      try {
        this.wire.sendJson(call.request);
        this.#inFlight.set(id, call);
      } catch (error) {
        call.reply.reject(error);
      }
    }
  }

  #receive(frame: JsonFrame): void {
    if (frame.type === "rpc_response") {
      const call = this.#inFlight.get(frame.id);
      this.#inFlight.delete(frame.id);
      if (frame.error) call?.reply.reject(VibexError.fromShape(frame.error));
      else call?.reply.resolve(frame.output);
      this.#sendWaiting();
    } else if (frame.type === "control" && frame.op === "progress") {
      this.#inFlight.get(frame.id)?.onProgress?.(frame.progress);
    } else if (frame.type !== "rpc_request") this.#onFrame?.(frame);
  }
}
