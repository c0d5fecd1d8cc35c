import { hash, randomBytes } from "node:crypto";
import type { PairedDevice } from "#protocol/contract/upkeep.ts";
import { VibexError } from "#protocol/errors.ts";
import type { Permission } from "#protocol/session/permission.ts";
import type { Wire } from "#protocol/wire/wire.ts";
import type { Foundation } from "../foundation.ts";
import { makeId } from "../ids.ts";

const PAIRING_CODE_LIFE_MS = 5 * 60_000;

export interface Device {
  readonly id: string;
  readonly name: string;
  readonly permission: Permission;
}

export interface Claim {
  readonly publicKey: string;
  readonly name: string;
  readonly code?: string;
  /**
   * Set if the user explicitly asked to pair. Otherwise a known device keeps its permission level, or stays revoked.
   */
  readonly renew?: boolean;
}

/** Paired devices, their pairing codes and their connections. */
export class Devices {
  readonly #foundation: Foundation;
  readonly #connections = new Map<Wire, Device>();

  constructor(foundation: Foundation) {
    this.#foundation = foundation;
  }

  get connections(): ReadonlyMap<Wire, Device> {
    return this.#connections;
  }

  issueCode(permission: Permission): { code: string; expiresAt: number } {
    const { database } = this.#foundation;
    const code = randomBytes(16).toString("hex");
    const expiresAt = Date.now() + PAIRING_CODE_LIFE_MS;
    database.prepare("DELETE FROM pairingCodes WHERE expiresAt < ?").run(Date.now());
    database
      .prepare("INSERT INTO pairingCodes VALUES (?, ?, ?, NULL)")
      .run(hash("sha256", code), permission, expiresAt);
    return { code, expiresAt };
  }

  /** The caller has checked that the client holds the claim's private key. */
  admit({ publicKey, name, code, renew }: Claim): Device {
    const { database, log } = this.#foundation;
    const find = database.prepare<[string], Device & { revokedAt: number | null }>(
      "SELECT id, name, permission, revokedAt FROM devices WHERE publicKey = ?",
    );
    if (code !== undefined && (renew || !find.get(publicKey))) {
      database.transaction(() => this.#pair(publicKey, name, code))();
    }
    const row = find.get(publicKey);
    if (!row) throw new VibexError("not_paired");
    if (row.revokedAt !== null) throw new VibexError("device_revoked");
    // A connection's permission level is fixed when it is admitted, so close those that have an outdated level.
    for (const [wire, { id, permission }] of this.#connections) {
      if (id === row.id && permission !== row.permission) wire.close(new VibexError("device_changed"));
    }
    try {
      database.prepare("UPDATE devices SET lastSeenAt = ? WHERE id = ?").run(Date.now(), row.id);
    } catch (error) {
      // Only log the error, because a full disk must not lock the user out.
      log.error(error, "could not record when a device was last seen");
    }
    return { id: row.id, name: row.name, permission: row.permission };
  }

  track(wire: Wire, device: Device): void {
    this.#connections.set(wire, device);
    void wire.closed.then(() => this.#connections.delete(wire));
  }

  list(caller: Device): PairedDevice[] {
    return this.#foundation.database
      .prepare<[], Omit<PairedDevice, "connections" | "isCaller">>(
        "SELECT id, name, permission, pairedAt, lastSeenAt, revokedAt FROM devices ORDER BY pairedAt",
      )
      .all()
      .map((row) => ({ ...row, connections: this.#wiresOf(row.id).length, isCaller: row.id === caller.id }));
  }

  /**
   * Devices choose their own names, so an id takes precedence over a name. A name matches a revoked device only if no
   * active device has it.
   */
  find(reference: string, caller: Device): PairedDevice {
    const all = this.list(caller);
    const named = all.filter(({ name }) => name === reference);
    const choices = [all.filter(({ id }) => id === reference), named.filter(({ revokedAt }) => !revokedAt), named];
    const [match, ...others] = choices.find((matches) => matches.length > 0) ?? [];
    const name = JSON.stringify(reference);
    if (!match) throw new VibexError("device_not_found", `There is no device ${name}.`);
    if (others.length > 0) throw new VibexError("device_ambiguous", `Several devices are called ${name}.`);
    return match;
  }

  revoke(reference: string, caller: Device): PairedDevice {
    const { database } = this.#foundation;
    const device = this.find(reference, caller);
    const revokedAt = device.revokedAt ?? Date.now();
    database.prepare("UPDATE devices SET revokedAt = ? WHERE id = ?").run(revokedAt, device.id);
    // Delete all pairing codes. The revoked device may have created or seen one, and could use it to pair again.
    database.prepare("DELETE FROM pairingCodes").run();
    const drop = (): void => {
      for (const wire of this.#wiresOf(device.id)) wire.close(new VibexError("device_revoked"));
    };
    // A device that revokes itself gets its answer first.
    if (device.isCaller) setImmediate(drop);
    else drop();
    return { ...device, revokedAt, connections: 0 };
  }

  #wiresOf(id: string): Wire[] {
    return [...this.#connections].filter(([, device]) => device.id === id).map(([wire]) => wire);
  }

  #pair(publicKey: string, name: string, code: string): void {
    const { database, audit } = this.#foundation;
    const id = makeId("d", publicKey);
    const now = Date.now();
    const permission = database
      .prepare(
        "UPDATE pairingCodes SET claimedBy = ? WHERE hash = ? AND expiresAt > ? AND claimedBy IS NULL RETURNING permission",
      )
      .pluck()
      .get(id, hash("sha256", code), now);
    if (!permission) throw new VibexError("pairing_code_invalid");
    database
      .prepare(
        `INSERT INTO devices VALUES (@id, @publicKey, @name, @permission, @now, @now, NULL)
         ON CONFLICT DO UPDATE SET name = @name, permission = @permission, pairedAt = @now, revokedAt = NULL`,
      )
      .run({ id, publicKey, name, permission, now });
    audit.record({ id, name }, "device.paired", { permission });
  }
}
