import { createPublicKey, randomBytes, sign, verify } from "node:crypto";
import * as z from "zod";
import { Name } from "#protocol/contract/declare.ts";
import { VibexError, type VibexErrorOptions } from "#protocol/errors.ts";
import { transcriptText } from "#protocol/session/hello.ts";
import { negotiate, PROTOCOL_RANGE } from "#protocol/session/version.ts";
import { type ControlFrame, decodeJson, malformed } from "#protocol/wire/frames.ts";
import type { Frame } from "#protocol/wire/transport.ts";
import type { Claim } from "./devices.ts";
import type { Identity } from "./identity.ts";

const Opening = z.object({ min: z.coerce.number().int(), max: z.coerce.number().int(), nonce: z.base64url().min(22) });
const Proof = z.object({
  publicKey: z.base64url().length(43),
  signature: z.base64url(),
  name: Name,
  code: z.string().optional(),
  renew: z.boolean().optional(),
});

export interface Challenge {
  readonly frame: ControlFrame;
  /** Verifies the client's first frame, and returns the claim in it. */
  check(frame: Frame): Claim;
}

/** The server's half of the hello. */
export function challenge(rawOpening: unknown, identity: Identity, version: string): Challenge {
  const opening = Opening.safeParse(rawOpening).data;
  if (!opening) throw malformed("a hello with no protocol range or nonce");
  const revision = negotiate(PROTOCOL_RANGE, opening);
  if (revision === undefined) {
    const ranges = `${PROTOCOL_RANGE.min}-${PROTOCOL_RANGE.max}, and this client ${opening.min}-${opening.max}`;
    const advice: VibexErrorOptions =
      opening.max < PROTOCOL_RANGE.min
        ? { next: "Update Vibex Remote on this computer." }
        : { remedy: { id: "upgrade_server" } };
    throw new VibexError("protocol_mismatch", `Server ${version} speaks protocol revisions ${ranges}.`, advice);
  }
  const nonce = randomBytes(24).toString("base64url");
  const transcript = { revision, serverKey: identity.publicKey, serverNonce: nonce, clientNonce: opening.nonce };
  const signature = sign(null, Buffer.from(transcriptText("server", transcript)), identity.privateKey).toString(
    "base64url",
  );
  return {
    frame: { type: "control", op: "challenge", revision, generation: identity.generation, nonce, signature },
    check(frame) {
      const first = typeof frame === "string" ? decodeJson(frame) : undefined;
      if (first?.type !== "control" || first.op !== "proof") throw new VibexError("hello_required");
      const proof = Proof.safeParse(first).data;
      if (!proof) throw malformed("a proof with no key, signature or name");
      const key = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x: proof.publicKey } });
      const text = Buffer.from(transcriptText("client", transcript));
      if (!verify(null, text, key, Buffer.from(proof.signature, "base64url"))) {
        throw new VibexError("not_paired", "The client's signature does not match its key.");
      }
      return proof;
    },
  };
}
