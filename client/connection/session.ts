import type { Welcome } from "#protocol/contract/runtime.ts";
import type { RemoteApi } from "#protocol/contract.ts";
import { VibexError } from "#protocol/errors.ts";
import { helloTarget, transcriptText } from "#protocol/session/hello.ts";
import { PROTOCOL_RANGE, type ProtocolRange } from "#protocol/session/version.ts";
import { Caller } from "#protocol/wire/caller.ts";
import { type ControlFrame, decodeJson, type EventFrame } from "#protocol/wire/frames.ts";
import type { Frame, Transport } from "#protocol/wire/transport.ts";
import type { KeyStore } from "../keys/key-store.ts";

const NONCE_BYTES = 24;

export interface Credentials {
  /** The server's public key, as pinned earlier or as just learnt over a login. */
  readonly serverKey: string;
  /** A pairing code, for a device that the server does not know yet. */
  readonly code?: string;
  /** Uses the code even if the server knows this device, which changes its level or lifts its revocation. */
  readonly renew?: boolean;
  readonly range?: ProtocolRange;
}

/** Starts connecting. `path` is the path and query to ask for, as in a WebSocket's address. */
export type OpenTransport = (path: string) => Transport;

/** One authenticated connection. Calls may be made at once, without waiting for the welcome. */
export interface Session {
  readonly caller: Caller<RemoteApi>;
  /** Goes up each time that a server starts. */
  readonly generation: number;
  /** Rejects if the server refuses this device. */
  readonly welcome: Promise<Welcome>;
  onFrame?: (frame: EventFrame | ControlFrame) => void;
}

type Challenge = Extract<ControlFrame, { op: "challenge" }>;

/**
 * Runs the client's half of the hello. Resolves once the server has proved its identity and our own proof has been
 * sent.
 */
export async function startSession(open: OpenTransport, keys: KeyStore, credentials: Credentials): Promise<Session> {
  const nonce = randomHex(NONCE_BYTES);
  const transport = open(helloTarget(credentials.range ?? PROTOCOL_RANGE, nonce));
  const first = Promise.withResolvers<Frame>();
  const ended = Promise.withResolvers<never>();
  // Until it has the proof, a server sends nothing after its challenge but a goodbye.
  transport.listener = { frame: first.resolve, closed: ended.reject };
  try {
    const challenge = readChallenge(await Promise.race([first.promise, ended.promise]));
    const proof = await Promise.race([ended.promise, prove(challenge, nonce, keys, credentials)]);
    transport.send(JSON.stringify(proof));
    return sessionOn(transport, challenge.generation);
  } catch (error) {
    transport.listener = undefined;
    transport.close();
    throw VibexError.from(error);
  }
}

function sessionOn(transport: Transport, generation: number): Session {
  const welcome = Promise.withResolvers<Welcome>();
  const onFrame = (frame: EventFrame | ControlFrame): void => {
    if (frame.type === "control" && frame.op === "welcome") welcome.resolve(frame.welcome as Welcome);
    else session.onFrame?.(frame);
  };
  const caller = new Caller<RemoteApi>(transport, { paced: true, onFrame });
  const session: Session = { caller, welcome: welcome.promise, generation };
  void caller.closed.then(welcome.reject);
  return session;
}

function readChallenge(first: Frame): Challenge {
  const frame = typeof first === "string" ? decodeJson(first) : undefined;
  if (frame?.type === "control" && frame.op === "goodbye") throw VibexError.fromShape(frame.error);
  if (frame?.type !== "control" || frame.op !== "challenge") throw new VibexError("server_identity_mismatch");
  return frame;
}

async function prove(
  challenge: Challenge,
  clientNonce: string,
  keys: KeyStore,
  { serverKey, code, renew }: Credentials,
): Promise<ControlFrame> {
  const transcript = { revision: challenge.revision, serverKey, serverNonce: challenge.nonce, clientNonce };
  if (!(await keys.verify(serverKey, transcriptText("server", transcript), challenge.signature))) {
    throw new VibexError("server_identity_mismatch");
  }
  const signature = await keys.sign(transcriptText("client", transcript));
  const publicKey = await keys.publicKey();
  return { type: "control", op: "proof", publicKey, signature, name: keys.deviceName, code, renew };
}

/** Hexadecimal digits are also valid base64url, which is what a nonce must be. */
function randomHex(bytes: number): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (byte) => byte.toString(16).padStart(2, "0")).join(
    "",
  );
}
