import type { Answer, FieldValue, Image, TimelineEvent } from "#protocol/agents/items.ts";
import type { McpServer } from "#protocol/agents/presets.ts";
import type { Access, AgentDetails, AgentSession, PromptContent } from "#protocol/contract/agents.ts";

/** What the server needs to make a record again, should it be restored from a backup that lacks one. */
export interface AgentLabel extends Pick<AgentSession, "name" | "workspaceId" | "preset" | "createdAt"> {
  /** Null where the preset gives it. */
  readonly command: string[] | null;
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
  /** The modes in which it asks, the usual one first. Null where that is not known. */
  readonly askingModes: string[] | null;
  /** The preset's. */
  readonly mode?: string;
  /** The one that an earlier run was in, which comes first. */
  readonly lastMode: string | null;
  readonly instructions?: string;
  readonly mcpServers: McpServer[];
  /** Blanked out wherever the agent prints them. */
  readonly secrets: string[];
  /** A request that names a path in here is refused. */
  readonly protectedFolder: string;
  /** Sent before a session is opened. */
  readonly authenticate?: { readonly methodId: string; readonly _meta: Record<string, unknown> };
  /** Run the program with these to sign in, where it offers no way of its own that works with no browser. */
  readonly loginArgs?: string[];
  /** While this file exists, the stand-in for a browser adds each link to it. */
  readonly linksFile: string;
  readonly patienceMs: number;
  /** The conversation to go on with. */
  readonly conversation: string | null;
  /** The last event of the timeline so far. */
  readonly sequence: number;
}

export interface AgentStatus
  extends Pick<AgentSession, "state" | "title" | "requests" | "problem" | "resumable" | "pid"> {
  /** The agent's own id for the conversation, once there is one. */
  readonly conversation: string | null;
  /** The mode to resume in. A run that never got as far as taking a mode leaves it as it was. */
  readonly mode: string | null;
  readonly details: AgentDetails;
}

/** The server commits a batch whole, so a status always agrees with the timeline beside it. */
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
  /** A repeat of the answer that won is no error. */
  readonly key: string;
}

export interface TerminalSignIn {
  readonly command: string[];
  readonly env: Record<string, string>;
}

/** The batch that holds all that a call did. */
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
    /** For a method that runs in a terminal, it gives what to run there. */
    "agent.signIn": Command<{ method: string }, { terminal?: TerminalSignIn }>;
    "agent.close": Command;
    /** Closes it, and drops what the server has not acknowledged. */
    "agent.discard": { input: { id: string }; output: object };
  };
  readonly attachments: {
    /** Every batch that is not acknowledged. It ends once the agent has ended and all are. */
    "agent.events": { input: { id: string }; up: { committed: number }; down: Batch };
  };
}
