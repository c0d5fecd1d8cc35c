import type { ClientContext } from "@agentclientprotocol/sdk";
import type { Access } from "#protocol/contract/agents.ts";
import type { VibexError } from "#protocol/errors.ts";
import type { AgentLaunch } from "../../keeper-api/agents.ts";
import type { EventLog } from "./event-log.ts";
import type { Transcript } from "./transcript.ts";

/** The view of a `LiveAgent` that its components get. */
export interface AgentParts {
  readonly launch: AgentLaunch;
  readonly log: EventLog;
  readonly transcript: Transcript;
  readonly acp: ClientContext;
  readonly access: Access;
  /** The agent's id for the session. Empty until it has one. */
  readonly sessionId: string;
  readonly stderr: string;
  /** Whether the turn or the whole agent is being stopped. */
  readonly isStopping: boolean;
  /** Converts what a call to the agent threw into a `VibexError`, with the agent's stderr as its detail. */
  explain(thrown: unknown): VibexError;
  /** Fails if the agent does not answer in time. `what` completes the sentence "The agent did not …". */
  withTimeout<Result>(what: string, answer: Promise<Result>): Promise<Result>;
  end(problem?: VibexError): Promise<void>;
}
