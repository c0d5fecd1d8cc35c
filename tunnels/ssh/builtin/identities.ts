import { existsSync, statSync } from "node:fs";
import { printable } from "#node-common/printable.ts";
import { agentPath, listAgentKeys } from "../agent.ts";
import type { Settings } from "../settings.ts";
import { keyType, readStrings } from "../wire.ts";
import { NeedsSystemSsh } from "./needs-system-ssh.ts";
import { readIfReadable } from "./read-if-readable.ts";

export interface Identities {
  /** In the order in which ssh offers them. */
  readonly usable: readonly Identity[];
  /** Key files that were skipped, each with the reason. */
  readonly skipped: readonly string[];
}

export type Identity = AgentIdentity | FileIdentity;

export interface AgentIdentity {
  readonly name: string;
  readonly blob: Buffer;
  readonly agent: string;
}

export interface FileIdentity {
  /** The file's path. */
  readonly name: string;
  /** Absent for a PEM key with no `.pub` beside it. */
  readonly blob: Buffer | undefined;
  readonly text: string;
  readonly encrypted: boolean;
}

const PLAIN_KEY_TYPE = /^(ssh-ed25519|ssh-rsa|ecdsa-sha2-nistp\d+)$/;
const OPENSSH_KEY_MAGIC = "openssh-key-v1\0";

/** The keys that ssh would offer, in order: configured keys that are in the agent, its other keys, then key files. */
export async function findIdentities(
  settings: Settings,
  paths: readonly string[],
  signal?: AbortSignal,
): Promise<Identities> {
  if (!settings.isOn("pubkeyauthentication")) return { usable: [], skipped: [] };
  const agent = agentPath(settings);
  if (agent !== undefined && process.platform === "win32" && !/^[/\\]{2}\.[/\\]pipe[/\\]/.test(agent))
    throw new NeedsSystemSsh("the agent is not on a named pipe");
  const agentKeys =
    agent === undefined
      ? []
      : (await listAgentKeys(agent, signal)).map(({ blob, comment }) => ({
          name: `${printable(comment)} (agent)`,
          blob,
          agent,
        }));

  const configured: AgentIdentity[] = [];
  const files: FileIdentity[] = [];
  const skipped: string[] = [];
  for (const path of new Set(paths.filter((name) => name !== "none"))) {
    if (existsSync(`${path}-cert.pub`)) throw new NeedsSystemSsh(`${path} has a certificate`);
    const file = readKeyFile(path);
    const inAgent = agentKeys.find(({ blob }) => file?.blob?.equals(blob));
    if (inAgent) configured.push(inAgent);
    else if (file === undefined) {
      if (settings.changed.includes("identityfile")) skipped.push(`${path}: cannot be read`);
    } else if (!file.text.includes("PRIVATE KEY-----"))
      skipped.push(`${path}: not a private key, and not in the agent`);
    else if (isOpenToOthers(path)) skipped.push(`${path}: other users can read it, so run chmod 600 on it`);
    else files.push(file);
    if (file?.blob && !PLAIN_KEY_TYPE.test(keyType(file.blob))) throw unsupportedKeyType(path, file.blob);
  }

  const others = agentKeys.filter((key) => !configured.includes(key));
  // Even under IdentitiesOnly, ssh may use an agent's certificate.
  const unsupported = others.find(({ blob }) =>
    settings.isOn("identitiesonly") ? keyType(blob).includes("-cert-") : !PLAIN_KEY_TYPE.test(keyType(blob)),
  );
  if (unsupported) throw unsupportedKeyType(unsupported.name, unsupported.blob);
  const locked = files.find(({ encrypted }) => encrypted);
  if (locked && settings.hasSsh && process.platform === "darwin")
    throw new NeedsSystemSsh(`the passphrase of ${locked.name} may be in the keychain`);
  if (files.length > 0 && agent !== undefined && settings.isOn("addkeystoagent"))
    throw new NeedsSystemSsh("its config sets addkeystoagent, and a key is not in the agent yet");
  return { usable: [...new Set(configured), ...(settings.isOn("identitiesonly") ? [] : others), ...files], skipped };
}

function readKeyFile(path: string): FileIdentity | undefined {
  const text = readIfReadable(path) ?? readIfReadable(`${path}.pub`);
  if (text === undefined) return undefined;
  const body = /-----BEGIN OPENSSH PRIVATE KEY-----([^-]*)/.exec(text)?.[1];
  if (body === undefined) {
    const blob = publicKeyIn(text) ?? publicKeyIn(readIfReadable(`${path}.pub`) ?? "");
    return { name: path, text, blob, encrypted: text.includes("ENCRYPTED") };
  }
  // OpenSSH's format stores the public key unencrypted, after the cipher, the KDF, its options and a key count.
  const fields = Buffer.from(body, "base64").subarray(OPENSSH_KEY_MAGIC.length);
  const header = readStrings(fields).slice(0, 3);
  const [blob] = readStrings(fields.subarray(header.reduce((length, field) => length + 4 + field.length, 4)));
  return { name: path, text, blob, encrypted: blob !== undefined && String(header[0]) !== "none" };
}

function publicKeyIn(text: string): Buffer | undefined {
  const encoded = /^\s*[\w@.-]+[ \t]+(AAAA\S+)/.exec(text)?.[1];
  return encoded === undefined ? undefined : Buffer.from(encoded, "base64");
}

/** ssh refuses a private key of the user's own that others can read. */
function isOpenToOthers(path: string): boolean {
  const { uid, mode } = statSync(path);
  return uid === process.getuid?.() && (mode & 0o077) !== 0;
}

function unsupportedKeyType(name: string, blob: Buffer): NeedsSystemSsh {
  return new NeedsSystemSsh(`the key ${name} is of the type ${printable(keyType(blob))}`);
}
