import { type ErrorShape, VibexError } from "../errors.ts";

export interface CallProgress {
  readonly label: string;
  /** From 0 to 1, where the work can be measured. */
  readonly fraction?: number;
}

export type ControlFrame = { readonly type: "control" } & (
  | { op: "challenge"; revision: number; generation: number; nonce: string; signature: string }
  | { op: "proof"; publicKey: string; signature: string; name: string; code?: string; renew?: boolean }
  | { op: "welcome"; welcome: unknown }
  | { op: "goodbye"; error: ErrorShape }
  | { op: "attach"; stream: number; name: string; input: unknown }
  | { op: "detach"; stream: number; error?: ErrorShape }
  | { op: "cancel"; id: number }
  | { op: "progress"; id: number; progress: CallProgress }
  | { op: "resync_required" }
);

export interface RequestFrame {
  readonly type: "rpc_request";
  readonly id: number;
  readonly method: string;
  readonly input: unknown;
  /** Makes a mutation that is sent again happen once. */
  readonly key?: string;
  readonly deadlineMs?: number;
}

export interface ResponseFrame {
  readonly type: "rpc_response";
  readonly id: number;
  readonly output?: unknown;
  readonly error?: ErrorShape;
}

export interface EventFrame {
  readonly type: "event";
  readonly generation: number;
  readonly sequence: number;
  readonly name: string;
  readonly payload: unknown;
}

export type JsonFrame = ControlFrame | RequestFrame | ResponseFrame | EventFrame;

export const BinaryKind = {
  bytes: 1,
  /** JSON. On stream 0, a JSON frame too large to send in one piece. */
  message: 2,
  /** A leading piece of the stream's next item. The last piece has the item's own kind. */
  part: 3,
  /** No more items in this direction. */
  end: 4,
  /** Four bytes: how much more the stream's receiver will take. */
  credit: 5,
  /** Asks for an `echo`, which confirms that all earlier frames have arrived and measures the round trip. */
  mark: 6,
  echo: 7,
} as const;
export type BinaryKind = (typeof BinaryKind)[keyof typeof BinaryKind];

/** On the wire: kind (1 byte), lane (1), stream (4, big-endian), payload. */
export interface BinaryFrame {
  readonly kind: BinaryKind;
  /** Tells apart the byte flows of one stream, such as stdout and stderr. */
  readonly lane: number;
  readonly stream: number;
  readonly payload: Uint8Array;
}

const HEADER_BYTES = 6;
const BINARY_KINDS: readonly number[] = Object.values(BinaryKind);
const JSON_TYPES: readonly unknown[] = ["control", "rpc_request", "rpc_response", "event"];
const encoder = new TextEncoder();
const decoder = new TextDecoder();

export const NO_BYTES = new Uint8Array(0);
export const encodeText = (text: string): Uint8Array => encoder.encode(text);
export const decodeText = (bytes: Uint8Array): string => decoder.decode(bytes);

export function encodeBinary({ kind, lane, stream, payload }: BinaryFrame): Uint8Array {
  const frame = new Uint8Array(HEADER_BYTES + payload.length);
  frame[0] = kind;
  frame[1] = lane;
  writeUint32(frame, 2, stream);
  frame.set(payload, HEADER_BYTES);
  return frame;
}

export function decodeBinary(frame: Uint8Array): BinaryFrame {
  const [kind = 0, lane = 0] = frame;
  if (frame.length < HEADER_BYTES || !BINARY_KINDS.includes(kind)) throw malformed("a binary frame of no known kind");
  return { kind: kind as BinaryKind, lane, stream: readUint32(frame, 2), payload: frame.subarray(HEADER_BYTES) };
}

/** Checks the envelope only: inputs are checked against the contract, and unknown fields are let through. */
export function decodeJson(text: string): JsonFrame {
  const frame = parseJson(text) as Partial<JsonFrame> | null;
  if (!JSON_TYPES.includes(frame?.type)) throw malformed("a JSON frame of no known type");
  if (frame?.type === "rpc_request") {
    const { id, method, key = "", deadlineMs = 0 } = frame;
    const valid = Number.isSafeInteger(id) && typeof method === "string" && typeof deadlineMs === "number";
    if (!valid || typeof key !== "string" || key.length > 64) throw malformed("a request with a bad id, method or key");
  }
  const { op, error } = frame as { op?: unknown; error?: Partial<ErrorShape> | null };
  if (
    (error !== undefined || op === "goodbye") &&
    [error?.code, error?.message, error?.next].some((field) => typeof field !== "string")
  ) {
    throw malformed("an error with no code, message or next step");
  }
  return frame as JsonFrame;
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw malformed("text that is not JSON");
  }
}

export function malformed(what: string): VibexError {
  return new VibexError("frame_malformed", `The other side sent ${what}.`);
}

export function joinBytes(parts: readonly Uint8Array[]): Uint8Array {
  if (parts.length === 1 && parts[0]) return parts[0];
  const whole = new Uint8Array(parts.reduce((total, part) => total + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    whole.set(part, offset);
    offset += part.length;
  }
  return whole;
}

// Not a DataView: accessing `.buffer` makes V8 move a small array's bytes off the heap, which would slow every frame.
export function writeUint32(bytes: Uint8Array, at: number, value: number): Uint8Array {
  for (let index = 0; index < 4; index++) bytes[at + index] = value >>> (24 - 8 * index);
  return bytes;
}

export function readUint32(bytes: Uint8Array, at: number): number {
  let value = 0;
  for (let index = 0; index < 4; index++) value = value * 256 + (bytes[at + index] ?? 0);
  return value;
}
