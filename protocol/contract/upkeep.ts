import * as z from "zod";
import { PERMISSIONS } from "../session/permission.ts";
import { type Area, Empty, Id, Name, NoMessages, Reference, Time } from "./declare.ts";

export const PairedDevice = z.object({
  id: Id,
  /** The host name that the device gave when it paired. */
  name: Name,
  permission: z.enum(PERMISSIONS),
  pairedAt: Time,
  lastSeenAt: Time,
  revokedAt: Time.nullable(),
  connections: z.int(),
  /** Whether this is the device that made the request. */
  isCaller: z.boolean(),
});
export type PairedDevice = z.infer<typeof PairedDevice>;

export const AuditEntry = z.object({
  id: z.int(),
  at: Time,
  /** Null for an action taken through a login on the host and not by a paired device, such as a restore. */
  deviceId: Id.nullable(),
  deviceName: z.string(),
  action: z.string(),
  /** The names in the request, as in `workspace=home terminal=main`. Never its content. */
  subject: z.string(),
  /** `ok`, or an error code. */
  outcome: z.string(),
});
export type AuditEntry = z.infer<typeof AuditEntry>;

export const upkeepArea = {
  methods: {
    "device.list": {
      summary: "Lists the devices that have paired, revoked ones included.",
      input: Empty,
      output: z.array(PairedDevice),
      permission: "read-only",
      mutates: false,
    },
    "device.pair": {
      summary: "Gives a code with which one device can pair at this level, once, within five minutes.",
      input: z.object({ permission: z.enum(PERMISSIONS) }),
      output: z.object({ code: z.string(), expiresAt: Time }),
      permission: "full-control",
      mutates: true,
      repeatable: true,
      secretOutput: true,
    },
    "device.revoke": {
      summary: "Revokes a device, drops its connections, and voids every pairing code that has not been used.",
      input: z.object({ device: Reference }),
      output: PairedDevice,
      permission: "full-control",
      mutates: true,
      repeatable: true,
    },
    "audit.list": {
      summary: "Lists who did what, latest first. `before` is the id of the last entry of the previous page.",
      input: z.object({
        limit: z.int().min(1).max(20_000).default(100),
        before: z.int().optional(),
        device: Reference.optional(),
      }),
      output: z.array(AuditEntry),
      permission: "read-only",
      mutates: false,
    },
  },
  attachments: {
    "backup.read": {
      summary: "Sends a backup file of the database as it is at this moment.",
      input: Empty,
      up: NoMessages,
      down: NoMessages,
      permission: "full-control",
    },
  },
  collections: {},
} as const satisfies Area;
