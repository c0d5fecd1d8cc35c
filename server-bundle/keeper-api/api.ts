import type { AgentKeeperApi } from "./agents.ts";
import type { CommandKeeperApi } from "./commands.ts";
import type { TerminalKeeperApi } from "./terminals.ts";

export interface KeeperIdentity {
  readonly pid: number;
  readonly versionDir: string;
  /** This and `abilities` are missing from a keeper of version 0.1.0, which supports everything except `command.*`. */
  readonly startedAt?: number;
  /** The names of its methods and attachments. */
  readonly abilities?: readonly string[];
}

interface OwnApi {
  readonly methods: {
    identify: { input: object; output: KeeperIdentity };
    /** Exits after replying. If the keeper still holds work, it exits only with `endWork`. */
    quit: { input: { endWork: boolean }; output: { quitting: boolean } };
  };
  readonly attachments: Record<never, never>;
}

/** What every keeper has, since version 0.1.0. */
export type FirstKeeperApi = OwnApi & TerminalKeeperApi & AgentKeeperApi;

/**
 * A server must work with keepers that are months older than it is, and after a rollback with newer ones. So this
 * API and the wire under it only grow. A method that must change gets a new name, which `abilities` then lists.
 */
export type KeeperApi = FirstKeeperApi & CommandKeeperApi;
