import * as z from "zod";
import type { Permission } from "../session/permission.ts";

export interface Method {
  /** One sentence, for the reference page. */
  readonly summary: string;
  readonly input: z.ZodType;
  readonly output: z.ZodType;
  readonly permission: Permission;
  /** A mutation is audited, continues if its client disconnects, and runs once for each idempotency key. */
  readonly mutates: boolean;
  /**
   * Set where the handler can safely run again after the server died in the middle of it: one that is synchronous
   * and touches only the database, or one that recognizes its own half-done work by the key. A retry of any other
   * mutation then gets `outcome_unknown`.
   */
  readonly repeatable?: true;
  /** Set where the output must never be stored. A retry then runs the handler again. */
  readonly secretOutput?: true;
  /** Set for a mutation too frequent and harmless to be worth a line in the audit. */
  readonly unaudited?: true;
  /** Overrides the default deadline for a query or a mutation. */
  readonly deadlineMs?: number;
}

export interface Attachment {
  readonly summary: string;
  readonly input: z.ZodType;
  /** Messages from the client. Raw bytes may also flow in either direction. */
  readonly up: z.ZodType;
  readonly down: z.ZodType;
  /** An attachment that needs more than `read-only` is audited. */
  readonly permission: Permission;
}

/** The part of the contract that one feature declares. */
export interface Area {
  readonly methods: Readonly<Record<string, Method>>;
  readonly attachments: Readonly<Record<string, Attachment>>;
  /** Records that clients mirror: each is in `state.get`, and every change to one is an event. */
  readonly collections: Readonly<Record<string, z.ZodType<{ id: string }>>>;
}

/** An area's types as a client sees them. */
export interface ClientApi<A extends Area> {
  readonly methods: {
    [Name in keyof A["methods"]]: {
      input: z.input<A["methods"][Name]["input"]>;
      output: z.output<A["methods"][Name]["output"]>;
    };
  };
  readonly attachments: {
    [Name in keyof A["attachments"]]: {
      input: z.input<A["attachments"][Name]["input"]>;
      up: z.input<A["attachments"][Name]["up"]>;
      down: z.output<A["attachments"][Name]["down"]>;
    };
  };
}

/** An area's types as its handlers see them: checked, with defaults filled in. */
export interface ServerApi<A extends Area> {
  readonly methods: {
    [Name in keyof A["methods"]]: {
      input: z.output<A["methods"][Name]["input"]>;
      output: z.output<A["methods"][Name]["output"]>;
    };
  };
  readonly attachments: {
    [Name in keyof A["attachments"]]: {
      input: z.output<A["attachments"][Name]["input"]>;
      up: z.output<A["attachments"][Name]["up"]>;
      down: z.output<A["attachments"][Name]["down"]>;
    };
  };
}

export const Empty = z.object({});
export const NoMessages = z.never();
export const Id = z.string().min(1).max(64);
/** Milliseconds since 1970, by the host's clock. */
export const Time = z.number();
/** What users call a terminal, a project and the like. */
export const Name = z
  .string()
  .min(1)
  .max(200)
  .regex(/^\P{Cc}*$/u, "must not hold control characters")
  .regex(/\S/, "must not be blank");
/** A name or an id. */
export const Reference = z.string().min(1).max(200);
/** Anything that becomes an argument or a path on the host, where a NUL would cut it short. */
export const HostText = z.string().refine((text) => !text.includes("\0"), "must not hold a NUL character");
export const Command = z.array(HostText).min(1);
