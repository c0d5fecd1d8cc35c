import * as z from "zod";
import { Command, HostText, Name } from "../contract/declare.ts";

export const BUILT_IN_PRESETS = ["claude", "codex", "gemini", "opencode", "pi"] as const;
export type BuiltInPreset = (typeof BUILT_IN_PRESETS)[number];

/** What users type to name a preset or a provider. */
export const Slug = z.string().regex(/^[a-z0-9][\w.-]{0,63}$/i, "must be letters, digits, dots, dashes or underscores");
const Variables = z.record(z.string().regex(/^[^=\0]+$/, "is not a variable's name"), HostText);
const WebAddress = z.url({ protocol: /^https?$/ });

/** The timeout for an agent's start, and for silence during a turn, after which the timeline shows a notice. */
export const PatienceSeconds = z.number().positive().max(3600);

export const McpServer = z.union([
  z.strictObject({ name: Name, command: Command, env: Variables.default({}) }),
  z.strictObject({ name: Name, url: WebAddress, headers: z.record(z.string(), z.string()).default({}) }),
]);
export type McpServer = z.infer<typeof McpServer>;

/** A preset's full definition. It may hold secrets, so only `full-control` can read it. */
export const PresetDefinition = z.strictObject({
  name: Name.optional(),
  /** `terminal`: a plain CLI agent, which runs in a terminal and asks its own questions there. */
  kind: z.enum(["acp", "terminal"]).default("acp"),
  /**
   * The built-in preset that this extends. It supplies the command, and how to turn on approvals and pass a provider.
   */
  base: z.enum(BUILT_IN_PRESETS).optional(),
  command: Command.optional(),
  env: Variables.default({}),
  instructions: z.string().max(100_000).optional(),
  mcpServers: z.array(McpServer).default([]),
  provider: Slug.optional(),
  /** The agent's own mode to start in. */
  mode: z.string().optional(),
  /** The agent's modes in which it asks before it acts, the usual one first. Any other needs full access. */
  askingModes: z.array(z.string()).min(1).optional(),
  /** False for an agent that acts without asking. Starting it then needs full access. */
  asks: z.boolean().default(true),
  patienceSeconds: PatienceSeconds.optional(),
});
export type PresetDefinition = z.infer<typeof PresetDefinition>;

export const Preset = z.object({
  id: Slug,
  name: Name,
  kind: z.enum(["acp", "terminal"]),
  /** Saving under a built-in id changes that preset, and deleting it then brings the original back. */
  builtIn: z.boolean(),
  provider: Slug.nullable(),
  asks: z.boolean(),
});
export type Preset = z.infer<typeof Preset>;

export const ProviderSettings = z.object({
  baseUrl: WebAddress.refine(
    (url) => !/^[^/]*\/\/[^/]*@/.test(url),
    "must not hold a user name or password",
  ).nullable(),
  model: HostText.min(1).nullable(),
});

export const Provider = z.object({ id: Slug, ...ProviderSettings.shape, hasKey: z.boolean() });
export type Provider = z.infer<typeof Provider>;
