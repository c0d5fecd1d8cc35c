import { constants, deflateRawSync, inflateRawSync } from "node:zlib";

/** Leaves the deflate stream open, on a byte boundary. */
const OPEN_ENDED = { finishFlush: constants.Z_SYNC_FLUSH };

/** Compresses one part of a text. Parts can be joined as they are, and a whole deflate stream can follow them. */
export function deflatePart(text: string | Uint8Array, level?: number): Buffer {
  return deflateRawSync(text, { ...OPEN_ENDED, level });
}

/** Expands one part, or several that were joined. */
export function inflateParts(parts: Uint8Array): Buffer {
  return inflateRawSync(parts, OPEN_ENDED);
}
