import { generateKeyPairSync, getCiphers } from "node:crypto";
import type { Algorithms, CipherAlgorithm, KexAlgorithm, MacAlgorithm, ServerHostKeyAlgorithm } from "ssh2";
import type { Settings } from "../settings.ts";
import { keyType } from "../wire.ts";
import type { KnownHost } from "./known-hosts.ts";
import { NeedsSystemSsh } from "./needs-system-ssh.ts";

// Each list is in our order of preference. ssh2's types lag behind it and lack the first key exchange.
const ML_KEM = "mlkem768x25519-sha256" as KexAlgorithm;
const CHACHA20 = "chacha20-poly1305@openssh.com";
const KEY_EXCHANGES = [
  ML_KEM,
  "curve25519-sha256",
  "curve25519-sha256@libssh.org",
  "ecdh-sha2-nistp256",
  "ecdh-sha2-nistp384",
  "ecdh-sha2-nistp521",
  "diffie-hellman-group-exchange-sha256",
  "diffie-hellman-group16-sha512",
  "diffie-hellman-group18-sha512",
  "diffie-hellman-group14-sha256",
] satisfies KexAlgorithm[];
/** GCM comes first because processors accelerate it. ChaCha20 is last because ssh2 has no native code for its MAC. */
const CIPHERS: CipherAlgorithm[] = [
  "aes128-gcm@openssh.com",
  "aes256-gcm@openssh.com",
  "aes128-ctr",
  "aes192-ctr",
  "aes256-ctr",
  CHACHA20,
];
const MACS: MacAlgorithm[] = [
  "hmac-sha2-256-etm@openssh.com",
  "hmac-sha2-512-etm@openssh.com",
  "hmac-sha2-256",
  "hmac-sha2-512",
];
const SIGNATURES: ServerHostKeyAlgorithm[] = [
  "ssh-ed25519",
  "ecdsa-sha2-nistp256",
  "ecdsa-sha2-nistp384",
  "ecdsa-sha2-nistp521",
  "rsa-sha2-512",
  "rsa-sha2-256",
  "ssh-rsa",
];

/** What to offer the host: never an algorithm that ssh would not offer, and in the user's order if they gave one. */
export function offeredAlgorithms(settings: Settings, knownHost: KnownHost): Algorithms {
  const kex = allowed(settings, "kexalgorithms", KEY_EXCHANGES.filter(runtimeHas));
  const [wanted] = settings.list("kexalgorithms");
  if (settings.changed.includes("kexalgorithms") && wanted !== kex[0])
    throw new NeedsSystemSsh(`its config prefers the key exchange ${wanted}`);

  // Key types in known_hosts come first. Otherwise a host with several keys could show another, and seem to have
  // changed.
  const knownTypes = new Set([...knownHost.keys, ...knownHost.portless].map(({ blob }) => keyType(blob)));
  const isKnownType = (name: string) => Number(knownTypes.has(name.startsWith("rsa-") ? "ssh-rsa" : name));
  return {
    kex,
    serverHostKey: hostKeyAlgorithms(settings).toSorted((a, b) => isKnownType(b) - isKnownType(a)),
    cipher: allowed(settings, "ciphers", CIPHERS.filter(runtimeHas)),
    hmac: allowed(settings, "macs", MACS),
    compress: ["none"],
  };
}

export function hostKeyAlgorithms(settings: Settings): ServerHostKeyAlgorithm[] {
  return allowed(settings, "hostkeyalgorithms", SIGNATURES);
}

/** The signature algorithm for a key of this type, if there is one that both the config and the host accept. */
export function signatureAlgorithm(
  type: string,
  settings: Settings,
  hostAccepts: readonly string[],
): string | undefined {
  const option = settings.get("pubkeyacceptedkeytypes") ? "pubkeyacceptedkeytypes" : "pubkeyacceptedalgorithms";
  const candidates =
    type === "ssh-rsa" ? ["rsa-sha2-512", "rsa-sha2-256"].filter((name) => hostAccepts.includes(name)) : [];
  const permitted: string[] = allowed(settings, option, SIGNATURES);
  return [...candidates, type].find((name) => permitted.includes(name));
}

function allowed<Name extends string>(settings: Settings, option: string, ours: readonly Name[]): Name[] {
  const theirs = settings.list(option);
  if (theirs.length === 0) return ours.filter((name) => name !== "ssh-rsa");
  const both = ours.filter((name) => theirs.includes(name));
  if (both.length === 0) throw new NeedsSystemSsh(`the built-in client has none of its ${option}`);
  return settings.changed.includes(option) ? both.sort((a, b) => theirs.indexOf(a) - theirs.indexOf(b)) : both;
}

/** ssh2 throws when given an algorithm that this runtime lacks, and Electron's BoringSSL has fewer than OpenSSL. */
function runtimeHas(algorithm: string): boolean {
  if (algorithm === CHACHA20) return getCiphers().includes("chacha20");
  return algorithm !== ML_KEM || hasMlKem();
}

function hasMlKem(): boolean {
  try {
    generateKeyPairSync("ml-kem-768");
    return true;
  } catch {
    return false;
  }
}
