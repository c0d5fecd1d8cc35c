import { agentTables } from "./migrations/001/agents.ts";
import { runtimeTables } from "./migrations/001/runtime.ts";
import { workspaceTables } from "./migrations/001/workspaces.ts";

/** Entry N takes a database from format N to N + 1. One that has been released never changes. */
export const MIGRATIONS: readonly string[] = [[workspaceTables, runtimeTables, agentTables].join("\n")];

/** Stored as SQLite's `user_version`. */
export const SCHEMA_VERSION = MIGRATIONS.length;
