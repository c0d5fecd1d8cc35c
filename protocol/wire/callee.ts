import { VibexError } from "../errors.ts";
import { MAX_CALLS_IN_FLIGHT, MAX_STREAMS } from "../limits.ts";
import type { Api, Handlers } from "./api.ts";
import { type CallProgress, type ControlFrame, malformed, type RequestFrame } from "./frames.ts";
import type { Transport } from "./transport.ts";
import { Wire, type WireOptions } from "./wire.ts";
import type { WireStream } from "./wire-stream.ts";

export interface Call {
  /** Aborted with `cancelled` when the caller cancels, and with the connection's reason when that ends. */
  readonly signal: AbortSignal;
  readonly progress: (progress: CallProgress) => void;
}

/** Dispatches calls and attachments by name. Anything that it throws is sent back as a coded error. */
export interface Service {
  call(request: RequestFrame, call: Call): unknown;
  attach(name: string, input: unknown, stream: WireStream<unknown, unknown>): unknown;
}

/** The side of one connection that answers calls and accepts streams. */
export function serve(transport: Transport, service: Service, options?: WireOptions): Wire {
  const inFlight = new Map<number, AbortController>();
  const wire = new Wire(
    transport,
    (frame) => {
      if (frame.type === "rpc_request") void answer(frame);
      else if (frame.type !== "control") throw malformed(`a frame of type ${frame.type}, which only a server sends`);
      else if (frame.op === "cancel") inFlight.get(frame.id)?.abort(new VibexError("cancelled"));
      else if (frame.op === "attach") accept(frame);
    },
    options,
  );
  void wire.closed.then((reason) => {
    for (const call of inFlight.values()) call.abort(reason);
  });
  return wire;

  async function answer(request: RequestFrame): Promise<void> {
    const { id } = request;
    if (inFlight.has(id)) return wire.close(malformed("a request with the id of one still in flight"));
    const controller = new AbortController();
    try {
      if (inFlight.size >= MAX_CALLS_IN_FLIGHT) throw busy(`${MAX_CALLS_IN_FLIGHT} calls in flight`);
      inFlight.set(id, controller);
      const output = await service.call(request, {
        signal: controller.signal,
        progress: (progress) => wire.sendJson({ type: "control", op: "progress", id, progress }),
      });
      wire.sendJson({ type: "rpc_response", id, output });
    } catch (error) {
      wire.sendJson({ type: "rpc_response", id, error: VibexError.from(error).toJSON() });
    } finally {
      inFlight.delete(id);
    }
  }

  function accept({ stream: id, name, input }: Extract<ControlFrame, { op: "attach" }>): void {
    if (!(id > 0 && id === id >>> 0) || wire.hasStream(id)) throw malformed("an attach with a bad stream id");
    const stream = wire.openStream(id);
    if (wire.streamCount > MAX_STREAMS) return stream.close(busy(`${MAX_STREAMS} streams`));
    Promise.try(() => service.attach(name, input, stream)).then(
      () => stream.close(),
      (error: unknown) => stream.close(VibexError.from(error)),
    );
  }
}

/** Serves handlers with no validation or permission checks, for processes that trust each other. */
export function uncheckedService<A extends Api>(handlers: Handlers<A, void>): Service {
  return {
    call: ({ method, input }) => lookUp<(input: unknown) => unknown>(handlers, method)(input),
    attach: (name, input, stream) =>
      lookUp<(input: unknown, stream: unknown) => unknown>(handlers, name)(input, stream),
  };
}

/** Finds an entry by a name that came over the wire. */
export function lookUp<Entry>(table: object, name: string): Entry {
  if (Object.hasOwn(table, name)) return Reflect.get(table, name) as Entry;
  throw new VibexError("method_unknown", `This server has no ${JSON.stringify(name)}.`);
}

function busy(limit: string): VibexError {
  return new VibexError("too_busy", `One connection may have ${limit}.`);
}
