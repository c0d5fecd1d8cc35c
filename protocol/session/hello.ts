import type { ProtocolRange } from "./version.ts";

/**
 * The hello takes one round trip beyond the WebSocket's own:
 *
 * 1. The upgrade request carries the client's protocol range and nonce.
 * 2. `challenge`: the revision chosen, the server's generation and nonce, and its signature over the transcript.
 * 3. `proof`: the client's key and signature, with a pairing code the first time. Calls may follow at once.
 * 4. `welcome`, or `goodbye` with the reason.
 *
 * Keys are Ed25519 public keys, and like nonces and signatures they are written in base64url.
 */
export const HELLO_PATH = "/v2";

export function helloTarget(range: ProtocolRange, nonce: string): string {
  return `${HELLO_PATH}?min=${range.min}&max=${range.max}&nonce=${nonce}`;
}

export interface Transcript {
  readonly revision: number;
  readonly serverKey: string;
  readonly serverNonce: string;
  readonly clientNonce: string;
}

/** What each side signs. The role keeps one side's signature from serving as the other's. */
export function transcriptText(role: "server" | "client", transcript: Transcript): string {
  const { revision, serverKey, serverNonce, clientNonce } = transcript;
  return JSON.stringify(["vibex-remote hello", role, revision, serverKey, serverNonce, clientNonce]);
}
