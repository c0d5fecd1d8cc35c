/**
 * This device's Ed25519 key, and a way to check a server's. Keys and signatures are written in base64url.
 * The client never sees the private key.
 */
export interface KeyStore {
  /** The name under which the server lists this device. */
  readonly deviceName: string;
  publicKey(): string | Promise<string>;
  sign(text: string): string | Promise<string>;
  verify(publicKey: string, text: string, signature: string): boolean | Promise<boolean>;
}
