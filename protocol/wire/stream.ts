import { VibexError } from "../errors.ts";

export type StreamItem<Message> =
  | { readonly bytes: Uint8Array; readonly lane: number; readonly message?: undefined }
  | { readonly message: Message; readonly bytes?: undefined; readonly lane?: undefined };

/**
 * A stream carries bytes and typed messages, in order, in both directions. Each item arrives whole, as it was sent. The
 * other side can send more only as this side iterates. The iteration finishes when the other side ends or closes the
 * stream. It throws if the stream was closed with an error or the connection broke.
 */
export interface Stream<Outgoing = never, Incoming = never> extends AsyncIterable<StreamItem<Incoming>>, Disposable {
  /** Aborted once the stream is closed, by either side. Items that have arrived can still be read. */
  readonly signal: AbortSignal;
  /** Resolves once the bytes have been sent, so awaiting it gives flow control. Never rejects: false means closed. */
  write(bytes: Uint8Array, lane?: number): Promise<boolean>;
  /** Like `write`, for a message. */
  send(message: Outgoing): Promise<boolean>;
  /** Ends this direction, after what is queued. */
  end(): Promise<boolean>;
  /** Closes both directions now, dropping what is still queued. */
  close(error?: VibexError): void;
}

export async function* bytesOf(stream: AsyncIterable<StreamItem<unknown>>): AsyncGenerator<Uint8Array, void> {
  for await (const { bytes } of stream) if (bytes) yield bytes;
}

export async function* messagesOf<Message>(stream: AsyncIterable<StreamItem<Message>>): AsyncGenerator<Message, void> {
  for await (const item of stream) if (!item.bytes) yield item.message;
}

/** Sends everything from a source, stopping early if the stream closes. */
export async function writeAll(
  stream: Pick<Stream, "write">,
  source: AsyncIterable<Uint8Array>,
  lane?: number,
): Promise<void> {
  for await (const bytes of source) if (!(await stream.write(bytes, lane))) return;
}

/** Passes one stream's items on to another, at the pace of the slower. */
export async function copyItems<Message>(
  from: AsyncIterable<StreamItem<Message>>,
  to: Pick<Stream<Message>, "write" | "send">,
): Promise<void> {
  for await (const item of from)
    if (!(await (item.bytes ? to.write(item.bytes, item.lane) : to.send(item.message)))) return;
}

/**
 * Serves `outer` by passing everything on to `inner` and back. It ends or throws as `inner` does, and `inner` is
 * closed for the same reason as `outer`.
 */
export async function forwardStream<Down, Up>(outer: Stream<Down, Up>, inner: Stream<Up, Down>): Promise<void> {
  const closeInner = (): void => inner.close(VibexError.from(outer.signal.reason));
  if (outer.signal.aborted) return closeInner();
  outer.signal.addEventListener("abort", closeInner);
  copyItems(outer, inner).then(
    () => inner.end(),
    (error: unknown) => outer.close(VibexError.from(error)),
  );
  await copyItems(inner, outer);
}

export function whenAborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal.aborted) resolve();
    else signal.addEventListener("abort", () => resolve(), { once: true });
  });
}
