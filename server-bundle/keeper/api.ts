import { join } from "node:path";
import type { Layout } from "../layout.ts";
import type { AgentKeeperApi } from "./agents/api.ts";
import type { TerminalKeeperApi } from "./terminal/api.ts";

/**
 * A new server must be able to adopt a keeper that has run for months. So this API and the wire under it only grow:
 * no name changes its meaning, and a server copes with `method_unknown`. Anything else needs a new number here.
 */
const KEEPER_PROTOCOL = 1;

export const keeperSocket = (layout: Layout): string => join(layout.runDir, `keeper-${KEEPER_PROTOCOL}.sock`);

export interface KeeperIdentity {
  readonly pid: number;
  readonly versionDir: string;
}

interface OwnApi {
  readonly methods: {
    identify: { input: object; output: KeeperIdentity };
    /** Exits after replying, unless it holds something and was not told to end that. */
    quit: { input: { endWork: boolean }; output: { quitting: boolean } };
  };
  readonly attachments: Record<never, never>;
}

export type KeeperApi = OwnApi & TerminalKeeperApi & AgentKeeperApi;
