import * as z from "zod";
import { Empty, Id, NoMessages } from "#protocol/contract/declare.ts";
import type { AppUpdate, BackupList, Discovery, Examination, Forward, InstallationView } from "./views.ts";

/** A target, as the command line takes it. */
const Host = z.string().min(1).max(500);
const OnHost = z.object({ host: Host });
const Port = z.int().min(1).max(65_535);
const StorageKey = z.string().min(1).max(8192);
/** The name and input are then checked against Remote v2's own contract. */
const Remote = z.object({ host: Host, name: z.string(), input: z.unknown() });
/** A type without validation, for values that only the host process sends. */
const trusted = <Value>() => z.custom<Value>();

/** All that a window can ask of the host process. A name that is not here is refused, and every input is checked. */
export const bridgeContract = {
  methods: {
    "hosts.discover": { input: Empty, output: trusted<Discovery>() },
    /** Returns at once, and reports progress in the host's view. `pair` pairs a revoked device again. */
    "host.connect": { input: OnHost.extend({ pair: z.boolean().optional() }), output: OnHost },
    "host.disconnect": { input: OnHost, output: Empty },
    "host.remove": { input: OnHost, output: Empty },
    "hosts.wake": { input: Empty, output: Empty },
    "host.installation": { input: OnHost, output: trusted<InstallationView>() },
    "host.upgrade": { input: OnHost, output: z.string() },
    "host.rollback": { input: OnHost, output: z.string() },
    "host.restart": { input: OnHost, output: z.string() },
    "host.uninstall": { input: OnHost.extend({ purge: z.boolean() }), output: z.string() },
    "host.pin": { input: OnHost.extend({ pinned: z.boolean() }), output: Empty },
    "host.diagnostics": { input: OnHost, output: z.string() },
    "host.examine": { input: OnHost, output: trusted<Examination>() },
    "backup.list": { input: OnHost, output: trusted<BackupList>() },
    "backup.make": { input: OnHost, output: z.string() },
    "backup.restore": { input: OnHost.extend({ name: z.string().regex(/^[^/\\]+\.backup$/) }), output: z.string() },
    /** An answer of null declines the question. */
    "question.answer": { input: z.object({ id: Id, answer: z.string().max(65_536).nullable() }), output: Empty },
    "forward.open": { input: OnHost.extend({ port: Port, localPort: Port.optional() }), output: trusted<Forward>() },
    "forward.close": { input: OnHost.extend({ port: Port }), output: Empty },
    "storage.get": { input: z.object({ key: StorageKey }), output: z.object({ value: z.string().nullable() }) },
    "storage.set": { input: z.object({ key: StorageKey, value: z.string().nullable() }), output: Empty },
    "remote.call": { input: Remote, output: z.unknown() },
  },
  attachments: {
    "app.watch": { input: Empty, up: NoMessages, down: trusted<AppUpdate>() },
    "remote.attach": {
      input: Remote.extend({
        window: z.int().positive().optional(),
        /** If set, waits for a link that is down. Otherwise the attachment is refused at once. */
        waitsForLink: z.boolean().optional(),
      }),
      up: z.unknown(),
      down: z.unknown(),
    },
  },
} as const;

type Methods = typeof bridgeContract.methods;
type Attachments = typeof bridgeContract.attachments;

export interface BridgeApi {
  readonly methods: { [Name in keyof Methods]: { [Part in "input" | "output"]: z.output<Methods[Name][Part]> } };
  readonly attachments: {
    [Name in keyof Attachments]: { [Part in "input" | "up" | "down"]: z.output<Attachments[Name][Part]> };
  };
}
