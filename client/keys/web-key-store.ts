import { encodeText } from "#protocol/wire/frames.ts";
import type { KeyStore } from "./key-store.ts";

type WebKey = Parameters<typeof crypto.subtle.sign>[1];

/** A key store on WebCrypto, for a browser. The caller makes the Ed25519 key pair and keeps it. */
export function webKeyStore(keys: { publicKey: WebKey; privateKey: WebKey }, deviceName: string): KeyStore {
  const { subtle } = crypto;
  const bytesOf = (text: string) => Uint8Array.from(encodeText(text));
  return {
    deviceName,
    publicKey: async () => toBase64url(await subtle.exportKey("raw", keys.publicKey)),
    sign: async (text) => toBase64url(await subtle.sign("Ed25519", keys.privateKey, bytesOf(text))),
    async verify(publicKey, text, signature) {
      const key = await subtle.importKey("raw", fromBase64url(publicKey), "Ed25519", false, ["verify"]);
      return subtle.verify("Ed25519", key, fromBase64url(signature), bytesOf(text));
    },
  };
}

function toBase64url(bytes: ArrayBuffer): string {
  const base64 = btoa(String.fromCharCode(...new Uint8Array(bytes)));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

function fromBase64url(text: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (byte) => byte.charCodeAt(0));
}
