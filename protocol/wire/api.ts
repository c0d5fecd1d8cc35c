import type { CallProgress } from "./frames.ts";
import type { Stream } from "./stream.ts";

/** The types of one service: Remote v2, or one of the small ones between our own processes. */
export interface Api {
  readonly methods: object;
  readonly attachments: object;
}

export type MethodName<A extends Api> = keyof A["methods"] & string;
export type AttachmentName<A extends Api> = keyof A["attachments"] & string;

type Field<Entry, Name extends string> = Entry extends Record<Name, infer Value> ? Value : never;
export type InputOf<A extends Api, Name extends MethodName<A>> = Field<A["methods"][Name], "input">;
export type OutputOf<A extends Api, Name extends MethodName<A>> = Field<A["methods"][Name], "output">;
export type AttachInputOf<A extends Api, Name extends AttachmentName<A>> = Field<A["attachments"][Name], "input">;
/** Messages from the side that attached. */
export type UpOf<A extends Api, Name extends AttachmentName<A>> = Field<A["attachments"][Name], "up">;
export type DownOf<A extends Api, Name extends AttachmentName<A>> = Field<A["attachments"][Name], "down">;
export type CallerStream<A extends Api, Name extends AttachmentName<A>> = Stream<UpOf<A, Name>, DownOf<A, Name>>;
export type CalleeStream<A extends Api, Name extends AttachmentName<A>> = Stream<DownOf<A, Name>, UpOf<A, Name>>;

export interface CallOptions {
  /** The idempotency key. */
  readonly key?: string;
  /** Shortens the method's own deadline. */
  readonly deadlineMs?: number;
  /** Cancels the work on the other side too. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: CallProgress) => void;
}

export interface AttachOptions {
  /** How many bytes may wait unread on this side. A smaller window means less stale data for a slow reader. */
  readonly window?: number;
}

/** An attachment is closed when its handler returns, and with the error when it throws. */
export type Handlers<A extends Api, Context> = {
  readonly [Name in MethodName<A>]: (
    input: InputOf<A, Name>,
    context: Context,
  ) => OutputOf<A, Name> | Promise<OutputOf<A, Name>>;
} & {
  readonly [Name in AttachmentName<A>]: (
    input: AttachInputOf<A, Name>,
    stream: CalleeStream<A, Name>,
    context: Context,
  ) => Promise<void>;
};
