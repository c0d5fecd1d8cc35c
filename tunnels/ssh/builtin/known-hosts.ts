import { createHmac, randomBytes } from "node:crypto";
import { appendFileSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { matchesPatterns } from "../patterns.ts";
import { keyType } from "../wire.ts";
import { NeedsSystemSsh } from "./needs-system-ssh.ts";
import { readIfReadable } from "./read-if-readable.ts";

/** What the known_hosts files say about one host. */
export interface KnownHost {
  /** As those files write it: the HostKeyAlias, the host name, or `[name]:port`. */
  readonly name: string;
  readonly keys: readonly KnownKey[];
  readonly revoked: readonly KnownKey[];
  /** Keys listed under the name without a port. ssh accepts these if it has no key for `[name]:port`. */
  readonly portless: readonly KnownKey[];
  /** The file that new keys go to. */
  readonly file: string | undefined;
}

export interface KnownKey {
  readonly blob: Buffer;
  readonly file: string;
  readonly line: number;
  /** Whether the line is for this host alone. */
  readonly exclusive: boolean;
}

export function lookUpKnownHost(name: string, userFiles: readonly string[], globalFiles: readonly string[]): KnownHost {
  const lines = [...userFiles, ...globalFiles].flatMap(readLines);
  const find = (host: string, marker?: string) =>
    lines
      .filter((line) => line.marker === marker && matchesHost(line.hosts, host.toLowerCase()))
      .map(({ hosts, key, file, line }) => ({
        blob: Buffer.from(key, "base64"),
        file,
        line,
        exclusive: !/[*?,]/.test(hosts),
      }))
      .filter(({ blob }) => keyType(blob) !== "");

  const keys = find(name);
  const bare = keys.length === 0 ? /^\[(.*)\]:\d+$/.exec(name)?.[1] : undefined;
  const names = bare === undefined ? [name] : [name, bare];
  if (names.some((host) => find(host, "@cert-authority").length > 0))
    throw new NeedsSystemSsh("known_hosts names a certificate authority for it");
  const revoked = names.flatMap((host) => find(host, "@revoked"));
  return { name, keys, revoked, portless: bare === undefined ? [] : find(bare), file: userFiles[0] };
}

export function addKnownKeys(file: string, name: string, blobs: readonly Buffer[], hashed: boolean): void {
  const lines = blobs.map((blob) => {
    const salt = randomBytes(20).toString("base64");
    const host = hashed ? `|1|${salt}|${hash(salt, name.toLowerCase())}` : name.toLowerCase();
    return `${host} ${keyType(blob)} ${blob.toString("base64")}\n`;
  });
  const lacksFinalNewline = /[^\n]$/.test(readIfReadable(file) ?? "");
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  appendFileSync(file, `${lacksFinalNewline ? "\n" : ""}${lines.join("")}`, { mode: 0o600 });
}

function readLines(file: string) {
  return (readIfReadable(file) ?? "").split("\n").flatMap((text, index) => {
    const [, marker, hosts, key] = /^(?:(@\S+)\s+)?([^#\s]\S*)\s+\S+\s+(\S+)/.exec(text.trim()) ?? [];
    return hosts && key ? [{ marker, hosts, key, file, line: index + 1 }] : [];
  });
}

function matchesHost(hosts: string, name: string): boolean {
  if (!hosts.startsWith("|1|")) return matchesPatterns(name, hosts.toLowerCase().split(","));
  const [, , salt = "", digest] = hosts.split("|");
  return hash(salt, name) === digest;
}

function hash(salt: string, name: string): string {
  return createHmac("sha1", Buffer.from(salt, "base64")).update(name).digest("base64");
}
