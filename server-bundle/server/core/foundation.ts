import type { Database } from "better-sqlite3";
import type { Logger } from "pino";
import type { Layout } from "../../host/layout.ts";
import type { Audit } from "./access/audit.ts";
import type { Environment } from "./environment.ts";
import type { Events } from "./events.ts";
import type { Keepers } from "./keepers.ts";

/** What every part of the server may use. */
export interface Foundation {
  readonly layout: Layout;
  readonly database: Database;
  readonly log: Logger;
  readonly events: Events;
  readonly keepers: Keepers;
  readonly environment: Environment;
  readonly audit: Audit;
}
