import { join } from "node:path";
import { VibexError } from "#protocol/errors.ts";

/** Where things are on the host, as the launch script `vibex-server` tells this process. */
export interface Layout {
  /** This version's folder: `manifest.json`, the launch script, and links to its layers. */
  readonly versionDir: string;
  /** Starts another process of this version. `process.execPath` will not do: it may be the compat loader. */
  readonly launcher: string;
  /** This machine's durable state. Mode 0700. */
  readonly stateDir: string;
  /** This machine's sockets. Mode 0700, and short enough for a socket address. */
  readonly runDir: string;
  readonly database: string;
  readonly logDir: string;
  /** Serves Remote v2. */
  readonly serverSocket: string;
  /** Serves the `vibex-server` commands. No tunnel leads here, so only the account's own user can connect. */
  readonly adminSocket: string;
}

export function readLayout(environment = process.env): Layout {
  const { VIBEX_VERSION_DIR: versionDir, VIBEX_STATE_DIR: stateDir, VIBEX_RUN_DIR: runDir } = environment;
  if (!versionDir || !stateDir || !runDir) {
    throw new VibexError("invalid_input", "The server was started without its launch script.", {
      next: "Run `vibex-server` from the version's folder.",
    });
  }
  return {
    versionDir,
    launcher: join(versionDir, "vibex-server"),
    stateDir,
    runDir,
    database: join(stateDir, "vibex.db"),
    logDir: join(stateDir, "logs"),
    serverSocket: join(runDir, "server.sock"),
    adminSocket: join(runDir, "admin.sock"),
  };
}
