import * as z from "zod";
import { Id, Time } from "../contract/declare.ts";

export const Problem = z.object({
  code: z.string(),
  message: z.string(),
  next: z.string(),
  remedy: z.object({ id: z.string(), args: z.record(z.string(), z.string().optional()).optional() }).optional(),
  retryable: z.boolean(),
  /** The end of the agent's stderr. */
  detail: z.string().optional(),
});

/** An image, as `agent.image` returns it. A timeline item holds only the image's id. */
export const Image = z.object({
  mimeType: z.enum(["image/png", "image/jpeg", "image/gif", "image/webp"]),
  data: z.base64().max(7_000_000, "an image may be 5 MB"),
});
export type Image = z.infer<typeof Image>;

export const ToolContent = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  /** `before` is null for a new file. Agents give either whole files or only the part that changes. */
  z.object({ type: z.literal("diff"), path: z.string(), before: z.string().nullable(), after: z.string() }),
  z.object({ type: z.literal("image"), image: Id }),
]);
export type ToolContent = z.infer<typeof ToolContent>;

export const Tool = z.object({
  title: z.string(),
  /** As in ACP: `read`, `edit`, `delete`, `move`, `search`, `execute`, `think`, `fetch`, `switch_mode` or `other`. */
  action: z.string(),
  status: z.enum(["pending", "in_progress", "completed", "failed"]),
  paths: z.array(z.string()),
  /** The command, or else the arguments as JSON. */
  input: z.string().nullable(),
  content: z.array(ToolContent),
});
export type Tool = z.infer<typeof Tool>;

export const Choice = z.object({ value: z.string(), name: z.string(), description: z.string().optional() });
export type Choice = z.infer<typeof Choice>;

export const FieldValue = z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]);
export type FieldValue = z.infer<typeof FieldValue>;

export const Field = z.object({
  name: z.string(),
  title: z.string(),
  description: z.string().optional(),
  /** An `array` takes any number of the choices, and a `string` that has choices takes one. */
  type: z.enum(["string", "number", "integer", "boolean", "array"]),
  required: z.boolean(),
  choices: z.array(Choice).optional(),
  default: FieldValue.optional(),
});
export type Field = z.infer<typeof Field>;

export const Answer = z.object({
  /** `withdrawn`: the turn or the agent ended first. */
  outcome: z.enum(["approved", "rejected", "withdrawn"]),
  /** The device that answered. Null if the workspace's policy answered, or the request was withdrawn. */
  by: z.object({ id: Id, name: z.string() }).nullable(),
});
export type Answer = z.infer<typeof Answer>;

export const ItemBody = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("prompt"),
    prompt: Id,
    text: z.string(),
    files: z.array(z.string()),
    images: z.array(Id),
  }),
  /** Markdown, which grows as it streams. */
  z.object({ kind: z.literal("message"), text: z.string() }),
  z.object({ kind: z.literal("thought"), text: z.string() }),
  z.object({ kind: z.literal("image"), image: Id }),
  z.object({ kind: z.literal("tool"), ...Tool.shape }),
  z.object({
    kind: z.literal("plan"),
    entries: z.array(z.object({ text: z.string(), status: z.enum(["pending", "in_progress", "completed"]) })),
  }),
  /** Waits for `agent.answer` while `answer` is null. */
  z.object({
    kind: z.literal("approval"),
    tool: Tool,
    /** The id of the earlier `tool` item that shows this call's progress and result. */
    toolItem: z.int().optional(),
    /** Why the policy asked or refused, if there is a reason beyond the access level. */
    reason: z.string().nullable(),
    options: z.array(z.object({ id: z.string(), name: z.string(), approves: z.boolean() })),
    answer: Answer.nullable(),
  }),
  /** A form to fill in, or an http(s) link to visit. Waits for `agent.answer` while `answer` is null. */
  z.object({
    kind: z.literal("question"),
    text: z.string(),
    fields: z.array(Field),
    url: z.string().nullable(),
    answer: Answer.nullable(),
  }),
  z.object({
    kind: z.literal("notice"),
    level: z.enum(["info", "warning", "error"]),
    text: z.string(),
    detail: z.string().optional(),
  }),
  /** Every prompt gets one `end`. `unsent`: it was still queued when the previous turn or the agent was stopped. */
  z.object({
    kind: z.literal("end"),
    prompt: Id,
    reason: z.enum(["end_turn", "max_tokens", "max_turn_requests", "refusal", "cancelled", "failed", "unsent"]),
    problem: Problem.optional(),
  }),
]);
export type ItemBody = z.infer<typeof ItemBody>;
export type BodyOf<Kind extends ItemBody["kind"]> = Extract<ItemBody, { kind: Kind }>;

/** One row of a timeline. Its `id` is the sequence of its first event; `sequence` and `at` are those of its last. */
export const TimelineItem = z.object({ id: z.int(), sequence: z.int(), at: Time, body: ItemBody });
export type TimelineItem = z.infer<typeof TimelineItem>;

/** Creates or replaces an item, or appends text to a message or a thought. */
export const TimelineEvent = z.union([
  TimelineItem,
  z.object({ id: z.int(), sequence: z.int(), at: Time, text: z.string() }),
]);
export type TimelineEvent = z.infer<typeof TimelineEvent>;

export const TimelinePage = z.object({
  /** Oldest first. */
  items: z.array(TimelineItem),
  hasEarlier: z.boolean(),
  /** The session's last event when the page was read. */
  sequence: z.int(),
});
export type TimelinePage = z.infer<typeof TimelinePage>;
