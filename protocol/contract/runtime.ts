import * as z from "zod";
import { PERMISSIONS } from "../session/permission.ts";
import { type Area, Command, Empty, HostText, Id, NoMessages, Reference, Time } from "./declare.ts";

export const KeeperStatus = z.object({
  /** This and the version can be unknown for a keeper that does not answer. */
  pid: z.int().nullable(),
  version: z.string().nullable(),
  /** It runs another build than the server, so it gets no new work and exits when it is empty. */
  isOtherBuild: z.boolean(),
  isAnswering: z.boolean(),
  work: z.array(z.string()),
});
export type KeeperStatus = z.infer<typeof KeeperStatus>;

export const ServerStatus = z.object({
  version: z.string(),
  platform: z.string(),
  protocol: z.object({ min: z.int(), max: z.int() }),
  schemaVersion: z.int(),
  serverId: Id,
  publicKey: z.string(),
  /** Goes up each time a server starts on this data. */
  generation: z.int(),
  startedAt: Time,
  /** The keeper here is the one that gets new work. */
  pids: z.object({ server: z.int(), keeper: z.int().nullable() }),
  versionDir: z.string(),
  keeperVersionDir: z.string().nullable(),
  /** Every keeper and what it holds. A server of version 0.1.0 leaves this out. */
  keepers: z.array(KeeperStatus).optional(),
  socket: z.string(),
  hostname: z.string(),
  home: z.string(),
  /** A description of each piece of running work that stopping the server would end. */
  work: z.array(z.string()),
});
export type ServerStatus = z.infer<typeof ServerStatus>;

export const PairingOffer = z.object({ code: z.string(), publicKey: z.string(), expiresAt: Time });
export type PairingOffer = z.infer<typeof PairingOffer>;

export const Welcome = z.object({ deviceId: Id, permission: z.enum(PERMISSIONS), status: ServerStatus });
export type Welcome = z.infer<typeof Welcome>;

export const runtimeArea = {
  methods: {
    "runtime.status": {
      summary: "Reports the server's version, identity, processes and running work.",
      input: Empty,
      output: ServerStatus,
      permission: "read-only",
      mutates: false,
    },
    "state.get": {
      summary: "Gives every mirrored collection, and the sequence of the last event that they include.",
      input: Empty,
      output: z.object({
        generation: z.int(),
        sequence: z.int(),
        collections: z.record(z.string(), z.array(z.looseObject({ id: Id }))),
      }),
      permission: "read-only",
      mutates: false,
    },
    "environment.refresh": {
      summary: "Reads the environment of the user's login shell again, and gives its PATH.",
      input: Empty,
      output: z.object({ path: z.string() }),
      permission: "full-control",
      mutates: true,
      repeatable: true,
    },
  },
  attachments: {
    exec: {
      summary:
        "Runs a command with no PTY, on a resumable stream. Bytes up are its stdin; lane 0 down is stdout and lane 1 stderr. Closing the stream ends it.",
      input: z.object({
        /** Chosen by the client. */
        id: Id,
        command: Command,
        workspace: Reference.optional(),
        cwd: HostText.optional(),
        /**
         * When resuming: the generation of the server that got the first request. A later server looks for the running
         * command, and never starts it again.
         */
        resume: z.int().optional(),
      }),
      up: NoMessages,
      down: z.object({ type: z.literal("exit"), exitCode: z.int() }),
      permission: "full-control",
    },
  },
  collections: {},
} as const satisfies Area;
