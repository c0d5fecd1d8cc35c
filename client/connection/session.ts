import { createPublicKey, randomBytes, sign, verify } from "node:crypto";
import type { Socket } from "node:net";
import { hostname } from "node:os";
import type { Duplex } from "node:stream";
import { WebSocket } from "ws";
import type { ClientIdentity } from "#orchestrator/hosts/host-store.ts";
import type { Welcome } from "#protocol/contract/runtime.ts";
import type { RemoteApi } from "#protocol/contract.ts";
import { VibexError } from "#protocol/errors.ts";
import { MAX_FRAME_BYTES } from "#protocol/limits.ts";
import { helloTarget, transcriptText } from "#protocol/session/hello.ts";
import { PROTOCOL_RANGE, type ProtocolRange } from "#protocol/session/version.ts";
import { Caller } from "#protocol/wire/caller.ts";
import { type ControlFrame, decodeJson, type EventFrame } from "#protocol/wire/frames.ts";
import { type Frame, webSocketTransport } from "#protocol/wire/transport.ts";

export interface Credentials {
  readonly identity: ClientIdentity;
  /** The server's key, as pinned or as just learnt over the link. */
  readonly serverKey: string;
  readonly code?: string;
  /** Uses the code even if the server knows this device, and so changes its level or lifts its revocation. */
  readonly renew?: boolean;
  readonly range?: ProtocolRange;
}

/** One authenticated WebSocket. Calls may be made at once: they travel behind the proof. */
export interface Session {
  readonly caller: Caller<RemoteApi>;
  /** Tells one run of the server from the next. */
  readonly generation: number;
  /** Rejects if the server refuses this device. */
  readonly welcome: Promise<Welcome>;
  onFrame?: (frame: EventFrame | ControlFrame) => void;
}

/** The client's half of the hello. Resolves once the server has proved itself. Destroying the socket gives up. */
export function openSession(socket: Duplex, credentials: Credentials): Promise<Session> {
  const clientNonce = randomBytes(24).toString("base64url");
  const webSocket = new WebSocket(`ws://localhost${helloTarget(credentials.range ?? PROTOCOL_RANGE, clientNonce)}`, {
    // HTTP and ws use no more of a socket than any duplex has.
    createConnection: () => socket as Socket,
    perMessageDeflate: false,
    maxPayload: MAX_FRAME_BYTES,
    // Masking guards caching proxies against scripts in browsers, and there is neither here. ws skips a mask of zeros.
    generateMask: (mask) => mask.fill(0),
  });
  const transport = webSocketTransport(webSocket);
  return new Promise((resolve, reject) => {
    const fail = (error: unknown): void => {
      transport.listener = undefined;
      socket.destroy();
      reject(VibexError.from(error));
    };
    transport.listener = {
      closed: fail,
      frame(frame) {
        let challenge: Challenge;
        try {
          challenge = readChallenge(frame);
          transport.send(JSON.stringify(prove(challenge, clientNonce, credentials)));
        } catch (error) {
          return fail(error);
        }
        const welcome = Promise.withResolvers<Welcome>();
        const onFrame = (next: EventFrame | ControlFrame): void => {
          if (next.type === "control" && next.op === "welcome") welcome.resolve(next.welcome as Welcome);
          else session.onFrame?.(next);
        };
        const session: Session = {
          caller: new Caller(transport, { paced: true, onFrame }),
          welcome: welcome.promise,
          generation: challenge.generation,
        };
        void session.caller.closed.then(welcome.reject);
        resolve(session);
      },
    };
  });
}

type Challenge = Extract<ControlFrame, { op: "challenge" }>;

function readChallenge(first: Frame): Challenge {
  const frame = typeof first === "string" ? decodeJson(first) : undefined;
  if (frame?.type === "control" && frame.op === "goodbye") throw VibexError.fromShape(frame.error);
  if (frame?.type !== "control" || frame.op !== "challenge") throw new VibexError("server_identity_mismatch");
  return frame;
}

function prove(frame: Challenge, clientNonce: string, { identity, serverKey, code, renew }: Credentials): ControlFrame {
  const transcript = { revision: frame.revision, serverKey, serverNonce: frame.nonce, clientNonce };
  const key = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x: serverKey } });
  if (
    !verify(null, Buffer.from(transcriptText("server", transcript)), key, Buffer.from(frame.signature, "base64url"))
  ) {
    throw new VibexError("server_identity_mismatch");
  }
  const signature = sign(null, Buffer.from(transcriptText("client", transcript)), identity.privateKey).toString(
    "base64url",
  );
  return {
    type: "control",
    op: "proof",
    publicKey: identity.publicKey,
    signature,
    name: hostname() || "client",
    code,
    renew,
  };
}
