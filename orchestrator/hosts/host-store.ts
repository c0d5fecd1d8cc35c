import { createPrivateKey, generateKeyPairSync, hash, type KeyObject, randomUUID } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hasCode, VibexError } from "#protocol/errors.ts";

/** The format number in each of the store's files. A file with a higher number is refused and left unchanged. */
const STORE_FORMAT = 1;

/** Identifies a host by its target and ssh config, because the same alias in another config can be another host. */
export interface HostKey {
  readonly target: string;
  readonly configFile?: string;
}

export interface KnownServer {
  /** The server's key, which is pinned when pairing. */
  readonly publicKey: string;
  readonly serverId: string;
  readonly version: string;
  readonly machine: string;
  readonly launcher: string;
  readonly socket: string;
}

export interface HostRecord extends HostKey {
  readonly installDir?: string;
  readonly server: KnownServer;
}

export interface ClientIdentity {
  readonly publicKey: string;
  readonly privateKey: KeyObject;
}

/**
 * Stores this client's identity and the hosts that it has paired with. Each is one file of mode 0600 that is written
 * atomically, so several processes need no lock.
 */
export class HostStore {
  readonly home: string;

  constructor(home: string) {
    this.home = home;
  }

  identity(): ClientIdentity {
    const path = join(this.home, "identity.json");
    if (!existsSync(path)) createIdentity(this.home, path);
    const privateKey = readStored(path, ({ privateKey: pem }: { privateKey: string }) => createPrivateKey(pem));
    return { privateKey, publicKey: privateKey.export({ format: "jwk" }).x ?? "" };
  }

  read(key: HostKey): HostRecord | undefined {
    const path = this.#pathOf(key);
    return existsSync(path) ? readStored(path, checkRecord) : undefined;
  }

  list(): HostRecord[] {
    const folder = join(this.home, "hosts");
    const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".json")) : [];
    return names.map((name) => readStored(join(folder, name), checkRecord));
  }

  async write(record: HostRecord): Promise<void> {
    const { default: writeFileAtomic } = await import("write-file-atomic");
    mkdirSync(join(this.home, "hosts"), { recursive: true, mode: 0o700 });
    writeFileAtomic.sync(this.#pathOf(record), storedText(record), { mode: 0o600 });
  }

  /** Deletes the record of a host, and changes nothing on that host. Returns false if there was no record. */
  forget(key: HostKey): boolean {
    const wasKnown = existsSync(this.#pathOf(key));
    rmSync(this.#pathOf(key), { force: true });
    return wasKnown;
  }

  #pathOf(key: HostKey): string {
    return join(this.home, "hosts", `${fileNameOf(key)}.json`);
  }
}

export function fileNameOf({ target, configFile }: HostKey): string {
  return hash("sha256", JSON.stringify([target, configFile ?? null])).slice(0, 16);
}

function createIdentity(home: string, path: string): void {
  const privateKey = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
  const draft = `${path}.${randomUUID()}`;
  mkdirSync(home, { recursive: true, mode: 0o700 });
  try {
    writeFileSync(draft, storedText({ privateKey }), { mode: 0o600, flush: true });
    // Unlike a rename, a link fails if another process has already created an identity. That identity is then used.
    linkSync(draft, path);
  } catch (error) {
    if (!hasCode(error, "EEXIST")) throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}

function storedText(value: object): string {
  return `${JSON.stringify({ format: STORE_FORMAT, ...value }, null, 2)}\n`;
}

function readStored<Stored, Value>(path: string, interpret: (stored: Stored) => Value): Value {
  const text = new TextDecoder().decode(readFileSync(path));
  try {
    const stored = JSON.parse(text) as Stored & { format: number };
    if (stored.format > STORE_FORMAT) throw new VibexError("data_too_new", `${path} is from a newer Vibex Remote.`);
    return interpret(stored);
  } catch (cause) {
    if (cause instanceof VibexError) throw cause;
    const next = "Mend it, or move it away: the next connect then pairs again, and work on the host is not affected.";
    throw new VibexError("data_damaged", `${path} is damaged.`, { cause, next });
  }
}

/** Validates a record without zod, because loading it would slow every command. */
function checkRecord({ target, configFile, installDir, server }: HostRecord): HostRecord {
  const { publicKey, serverId, version, machine, launcher, socket } = server;
  const known = { publicKey, serverId, version, machine, launcher, socket };
  const texts: unknown[] = [target, configFile ?? "", installDir ?? "", ...Object.values(known)];
  if (texts.some((value) => typeof value !== "string")) throw new TypeError("A field is missing.");
  return { target, configFile, installDir, server: known };
}
