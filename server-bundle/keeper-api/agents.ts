import type { Answer, FieldValue, Image, TimelineEvent } from "#protocol/agents/items.ts";
import type { McpServer } from "#protocol/agents/presets.ts";
import type { Access, AgentDetails, AgentSession, PromptContent } from "#protocol/contract/agents.ts";

/** What the server needs to recreate an agent's record, if it is restored from a backup that lacks the record. */
export interface AgentLabel extends Pick<AgentSession, "name" | "workspaceId" | "preset" | "createdAt"> {
  /** Null if the command comes from the preset. */
  readonly command: string[] | null;
  /** The user's own timeout for this session. Stored records fix this name. */
  readonly patienceSeconds: number | null;
}

export interface AgentLaunch {
  readonly id: string;
  /** Goes up with each resume. */
  readonly generation: number;
  readonly label: AgentLabel;
  readonly file: string;
  readonly args: string[];
  readonly cwd: string;
  readonly env: Record<string, string>;
  readonly access: Access;
  /** False for an agent that acts without asking. */
  readonly asks: boolean;
  /** The modes in which the agent asks before it acts, with the default first. Null if they are not known. */
  readonly askingModes: string[] | null;
  /** The mode that the preset asks for. */
  readonly mode?: string;
  /** The mode that the previous run was in. It takes precedence over `mode`. */
  readonly lastMode: string | null;
  readonly instructions?: string;
  readonly mcpServers: McpServer[];
  /** Values to redact wherever the agent prints them. */
  readonly secrets: string[];
  /** A request that names a path in here is refused. */
  readonly protectedFolder: string;
  /** Sent before a session is opened. */
  readonly authenticate?: { readonly methodId: string; readonly _meta: Record<string, unknown> };
  /** Arguments that make the program sign in, for an agent whose own sign-in methods all need a browser. */
  readonly loginArgs?: string[];
  /** While this file exists, the script that replaces the browser appends each URL to it. */
  readonly linksFile: string;
  /** How long the agent may take to answer, or stay silent in a turn. Version 0.1.0 fixes this name. */
  readonly patienceMs: number;
  /** The conversation to resume. */
  readonly conversation: string | null;
  /** The sequence number of the timeline's last event so far. */
  readonly sequence: number;
}

export interface AgentStatus
  extends Pick<AgentSession, "state" | "title" | "requests" | "problem" | "resumable" | "pid"> {
  /** The agent's own id for the conversation, once there is one. */
  readonly conversation: string | null;
  /** The mode to resume in. It stays unchanged if this run ended before the agent accepted a mode. */
  readonly mode: string | null;
  readonly details: AgentDetails;
}

/** The server commits a batch in one transaction, so a stored status always agrees with the stored timeline. */
export interface Batch {
  readonly number: number;
  readonly events: TimelineEvent[];
  readonly images: Record<string, Image>;
  readonly status?: AgentStatus;
}

export type KeptAgent = Pick<AgentLaunch, "id" | "generation" | "label" | "access" | "asks">;

export interface Reply {
  readonly request: number;
  readonly approve: boolean;
  readonly option?: string;
  readonly values: Record<string, FieldValue>;
  readonly by: Answer["by"];
  /** The idempotency key. Repeating the answer that was accepted is not an error. */
  readonly key: string;
}

export interface TerminalSignIn {
  readonly command: string[];
  readonly env: Record<string, string>;
}

/** The number of the batch after which all the effects of a call have been logged. */
export interface Receipt {
  readonly number: number;
}

type Command<Input = object, Output = object> = { input: Input & { id: string }; output: Output & Receipt };

export interface AgentKeeperApi {
  readonly methods: {
    "agent.list": { input: object; output: KeptAgent[] };
    /** Starts nothing if it already holds this generation. */
    "agent.launch": { input: AgentLaunch; output: KeptAgent };
    /** Sends nothing if this prompt id has been seen. The files are absolute. */
    "agent.prompt": Command<PromptContent & { prompt: string }, { after: number }>;
    "agent.cancel": Command<{ prompt?: string }>;
    "agent.answer": Command<Reply>;
    "agent.configure": Command<{ access?: Access; settings?: Record<string, string | boolean> }>;
    /** For a method that runs in a terminal, it returns what to run there. */
    "agent.signIn": Command<{ method: string }, { terminal?: TerminalSignIn }>;
    "agent.close": Command;
    /** Closes it, and drops what the server has not acknowledged. */
    "agent.discard": { input: { id: string }; output: object };
  };
  readonly attachments: {
    /** Sends every unacknowledged batch. It ends once the agent has ended and all batches are acknowledged. */
    "agent.events": { input: { id: string }; up: { committed: number }; down: Batch };
  };
}
