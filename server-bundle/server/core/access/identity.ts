import { createPrivateKey, generateKeyPairSync, type KeyObject } from "node:crypto";
import type { Database } from "better-sqlite3";
import { makeId } from "../ids.ts";

export interface Identity {
  readonly serverId: string;
  readonly publicKey: string;
  readonly privateKey: KeyObject;
  readonly generation: number;
}

/** Returns the server's identity, which is created on the first start, and increments its generation. */
export function claimIdentity(database: Database): Identity {
  const fresh = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
  const row = database
    .prepare(
      `INSERT INTO identity VALUES (1, ?, 1)
       ON CONFLICT DO UPDATE SET generation = generation + 1 RETURNING privateKey, generation`,
    )
    .get(fresh) as { privateKey: string; generation: number };
  const privateKey = createPrivateKey(row.privateKey);
  const publicKey = privateKey.export({ format: "jwk" }).x ?? "";
  return { serverId: makeId("s", publicKey), publicKey, privateKey, generation: row.generation };
}
