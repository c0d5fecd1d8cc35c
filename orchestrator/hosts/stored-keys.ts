import { createPublicKey, sign, verify } from "node:crypto";
import { hostname } from "node:os";
import type { KeyStore } from "#client/keys/key-store.ts";
import type { ClientIdentity } from "./host-store.ts";

/** The client's key store, on the identity that `VIBEX_HOME` holds. */
export function storedKeys(identity: () => ClientIdentity): KeyStore {
  return {
    deviceName: hostname() || "client",
    publicKey: () => identity().publicKey,
    sign: (text) => sign(null, Buffer.from(text), identity().privateKey).toString("base64url"),
    verify(publicKey, text, signature) {
      const key = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x: publicKey } });
      return verify(null, Buffer.from(text), key, Buffer.from(signature, "base64url"));
    },
  };
}
