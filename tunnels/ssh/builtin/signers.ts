import ssh2, { type ParsedKey } from "ssh2";
import type { AgentIdentity, FileIdentity } from "./identities.ts";
import { NeedsSystemSsh } from "./needs-system-ssh.ts";

/** Resolves with undefined if the agent refuses to sign. */
export function signWithAgent(
  { agent, blob }: AgentIdentity,
  data: Buffer,
  algorithm: string,
): Promise<Buffer | undefined> {
  return new Promise((resolve) => {
    new ssh2.OpenSSHAgent(agent).sign(blob, data, { hash: hashOf(algorithm) }, (_, signature) => resolve(signature));
  });
}

/** Returns undefined on failure. ssh2 then returns an Error instead of a signature, though its types do not say so. */
export function signWithKey(key: ParsedKey, data: Buffer, algorithm: string): Buffer | undefined {
  const signature = key.sign(data, hashOf(algorithm));
  return signature instanceof Error ? undefined : signature;
}

/** Returns undefined if the passphrase is wrong or the file is damaged. */
export function openKey({ name, text }: FileIdentity, passphrase?: string): ParsedKey | undefined {
  const key = ssh2.utils.parseKey(text, passphrase);
  if (!(key instanceof Error)) return key;
  if (key.message.startsWith("Unsupported"))
    throw new NeedsSystemSsh(`the built-in client cannot read the format of ${name}`);
  return undefined;
}

function hashOf(algorithm: string): "sha256" | "sha512" | undefined {
  return algorithm === "rsa-sha2-512" ? "sha512" : algorithm === "rsa-sha2-256" ? "sha256" : undefined;
}
