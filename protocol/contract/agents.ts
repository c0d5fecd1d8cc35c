import * as z from "zod";
import { Choice, FieldValue, Image, Problem, TimelineEvent, TimelinePage } from "../agents/items.ts";
import { PatienceSeconds, Preset, PresetDefinition, Provider, ProviderSettings, Slug } from "../agents/presets.ts";
import { type Area, Command, Empty, HostText, Id, Name, NoMessages, Reference, Time } from "./declare.ts";
import { Terminal, TerminalSize } from "./terminals.ts";

/** `ask` about everything, allow `edits` inside the workspace, or allow all. */
export const Access = z.enum(["ask", "edits", "full"]);
export type Access = z.infer<typeof Access>;

export const AgentSession = z.object({
  id: Id,
  /** Unique on its host. */
  name: Name,
  /** What the agent calls the conversation, or the start of the first prompt. */
  title: z.string().nullable(),
  workspaceId: Id,
  /** Null for a bare command. */
  preset: Slug.nullable(),
  /**
   * `waiting` means for an answer from the user. The last three states have no process: it `exited` by itself, was lost
   * (`stale`), or was `closed`.
   */
  state: z.enum(["starting", "idle", "working", "waiting", "signed-out", "exited", "stale", "closed"]),
  access: Access,
  /** The requests that wait for an answer, oldest first. Each id is that of an item in the timeline. */
  requests: z.array(z.object({ id: z.int(), kind: z.enum(["approval", "question"]), title: z.string() })),
  /** Why it is `signed-out`, `exited` or `stale`. */
  problem: Problem.nullable(),
  /** Whether `agent.resume` can start it again. */
  resumable: z.boolean(),
  pid: z.int().nullable(),
  createdAt: Time,
});
export type AgentSession = z.infer<typeof AgentSession>;

export const Setting = z.object({
  id: z.string(),
  name: z.string(),
  /** `mode`, `model`, `thought_level` and so on. */
  category: z.string(),
  value: z.union([z.string(), z.boolean()]),
  /** Empty for a boolean setting. `needsFullAccess` marks a mode in which the agent stops asking for approval. */
  choices: z.array(z.object({ ...Choice.shape, needsFullAccess: z.boolean().optional() })),
});
export type Setting = z.infer<typeof Setting>;

/** The details of a session, which are sent only to clients that have it open. */
export const AgentDetails = z.object({
  settings: z.array(Setting),
  /** Sent as a prompt that starts with `/name`. */
  commands: z.array(z.object({ name: z.string(), description: z.string(), hint: z.string().optional() })),
  /** Tokens in the context, its size, and the cost so far. */
  usage: z
    .object({
      used: z.number(),
      size: z.number(),
      cost: z.object({ amount: z.number(), currency: z.string() }).nullable(),
    })
    .nullable(),
  /** The prompt that the agent is working on. */
  turn: Id.nullable(),
  queue: z.array(z.object({ prompt: Id, text: z.string() })),
  takesImages: z.boolean(),
  signInMethods: z.array(z.object({ id: z.string(), name: z.string(), inTerminal: z.boolean() })),
  /** While `agent.signIn` runs: the links that the agent wants opened. */
  signInLinks: z.array(z.string()),
});
export type AgentDetails = z.infer<typeof AgentDetails>;

export const PromptContent = z.object({
  text: z.string().max(1_000_000),
  /** Paths on the host, relative to the workspace or absolute. */
  files: z.array(HostText.min(1).max(4096)).max(100).default([]),
  images: z.array(Image).max(4).default([]),
});
export type PromptContent = z.infer<typeof PromptContent>;

const AgentSelector = { agent: Reference };
const query = { permission: "read-only", mutates: false } as const;
const change = { permission: "full-control", mutates: true, repeatable: true } as const;

export const agentsArea = {
  methods: {
    "agent.list": {
      summary: "Lists agent sessions, after comparing the records with what is really running.",
      input: z.object({ workspace: Reference.optional() }),
      output: z.array(AgentSession),
      ...query,
    },
    "agent.get": {
      summary: "Gives a session with its settings, commands, usage and queue.",
      input: z.object(AgentSelector),
      output: z.object({ session: AgentSession, details: AgentDetails }),
      ...query,
    },
    "agent.create": {
      summary:
        "Starts an ACP agent from a preset or a command. Answers once it is `idle`, `signed-out` or has `exited`.",
      input: z.object({
        workspace: Reference.optional(),
        name: Name.optional(),
        preset: Slug.optional(),
        command: Command.optional(),
        /** Overrides the workspace's access level. */
        access: Access.optional(),
        patienceSeconds: PatienceSeconds.optional(),
      }),
      output: AgentSession,
      ...change,
    },
    "agent.terminal": {
      summary: "Starts a preset of the kind `terminal`.",
      input: z.object({
        workspace: Reference.optional(),
        name: Name.optional(),
        preset: Slug,
        size: TerminalSize.optional(),
      }),
      output: Terminal,
      ...change,
    },
    "agent.prompt": {
      summary:
        "Sends a prompt, or queues it if a turn is running. To see its whole turn, pass `after` to `agent.follow`.",
      input: z.object({ ...AgentSelector, ...PromptContent.shape }),
      output: z.object({ agent: Id, prompt: Id, after: z.int() }),
      ...change,
    },
    "agent.cancel": {
      summary: "Stops the turn and empties the queue. Given a prompt's id, stops or dequeues only that prompt.",
      input: z.object({ ...AgentSelector, prompt: Id.optional() }),
      output: Empty,
      ...change,
    },
    "agent.answer": {
      summary: "Answers an approval or a question. The first answer wins, and a later one gets `request_answered`.",
      input: z.object({
        ...AgentSelector,
        request: z.int(),
        approve: z.boolean(),
        /** The id of one of an approval's options. By default, the first that matches `approve`. */
        option: z.string().optional(),
        values: z.record(z.string(), FieldValue).default({}),
      }),
      output: Empty,
      ...change,
      permission: "approve-only",
    },
    "agent.configure": {
      summary: "Changes a session's name or access level, or settings of the agent by their id or category.",
      input: z.object({
        ...AgentSelector,
        name: Name.optional(),
        access: Access.optional(),
        settings: z.record(z.string(), z.union([z.string(), z.boolean()])).default({}),
      }),
      output: AgentSession,
      ...change,
    },
    "agent.signIn": {
      summary:
        "Signs in, and answers when that is done. For a method `inTerminal` it answers at once with that terminal: call `agent.resume` once it has exited.",
      input: z.object({ ...AgentSelector, method: z.string() }),
      output: z.object({ terminal: Terminal.nullable() }),
      ...change,
    },
    "agent.resume": {
      summary: "Starts a session's agent again, on the same conversation. It sends no prompt.",
      input: z.object(AgentSelector),
      output: AgentSession,
      ...change,
    },
    "agent.close": {
      summary: "Ends an agent and every process that it started. The timeline stays.",
      input: z.object(AgentSelector),
      output: AgentSession,
      ...change,
    },
    "agent.delete": {
      summary: "Closes a session and deletes its timeline.",
      input: z.object(AgentSelector),
      output: Empty,
      ...change,
    },
    "agent.timeline": {
      summary: "Gives a page of items: the last one, or the one that ends before an item.",
      input: z.object({
        ...AgentSelector,
        before: z.int().optional(),
        /** The most items to give, 100 by default. Long items make a page shorter. */
        limit: z.int().min(1).max(1000).optional(),
      }),
      output: TimelinePage,
      ...query,
    },
    "agent.image": {
      summary: "Gives an image of a timeline.",
      input: z.object({ ...AgentSelector, image: Id }),
      output: Image,
      ...query,
    },
    "agent.policy.set": {
      summary: "Sets the access level of a workspace, for its existing sessions and for new ones.",
      input: z.object({ workspace: Reference.optional(), access: Access }),
      output: Empty,
      ...change,
    },
    "agent.preset.list": {
      summary: "Lists presets, with whether each is on the user's PATH and the command that installs it.",
      input: Empty,
      output: z.array(z.object({ ...Preset.shape, installed: z.boolean(), install: z.string().nullable() })),
      ...query,
    },
    "agent.preset.get": {
      summary: "Gives a preset's full definition.",
      input: z.object({ name: Slug }),
      output: PresetDefinition,
      ...query,
      permission: "full-control",
    },
    "agent.preset.save": {
      summary: "Adds or replaces a preset.",
      input: z.object({ name: Slug, definition: PresetDefinition }),
      output: Preset,
      ...change,
    },
    "agent.preset.delete": {
      summary: "Deletes a preset.",
      input: z.object({ name: Slug }),
      output: Empty,
      ...change,
    },
    "agent.provider.save": {
      summary: "Adds or changes a provider profile. A field left out stays, and null clears it. No method reads a key.",
      input: z.object({
        name: Slug,
        ...ProviderSettings.partial().shape,
        key: HostText.trim().min(1).max(16_384).nullable().optional(),
      }),
      output: Provider,
      ...change,
    },
    "agent.provider.delete": {
      summary: "Deletes a provider profile and its key.",
      input: z.object({ name: Slug }),
      output: Empty,
      ...change,
    },
  },
  attachments: {
    "agent.follow": {
      summary:
        "Follows a session: its details, then its last page or else the events since `after`, then each change. It lasts until the session is deleted.",
      input: z.object({ ...AgentSelector, after: z.int().nonnegative().optional() }),
      up: NoMessages,
      down: z.discriminatedUnion("type", [
        z.object({ type: z.literal("details"), details: AgentDetails }),
        /** Replaces what the client has. */
        z.object({ type: z.literal("page"), page: TimelinePage }),
        z.object({ type: z.literal("events"), events: z.array(TimelineEvent) }),
      ]),
      permission: "read-only",
    },
  },
  collections: {
    agents: AgentSession,
    /** By workspace id. A workspace that has none is at `ask`. */
    agentPolicies: z.object({ id: Id, access: Access }),
    agentPresets: Preset,
    agentProviders: Provider,
  },
} as const satisfies Area;
