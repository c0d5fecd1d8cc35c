import { flushCompileCache } from "node:module";
import { parseArgs } from "node:util";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { PERMISSIONS, type Permission } from "#protocol/session/permission.ts";
import { type Layout, readLayout } from "../host/layout.ts";
import { explainReadOnlyFolder } from "../host/read-only-folder.ts";

const OPTIONS = {
  json: { type: "boolean" },
  help: { type: "boolean" },
  force: { type: "boolean" },
  daemon: { type: "boolean" },
  "end-work": { type: "boolean" },
  "older-data": { type: "boolean" },
  pairing: { type: "string" },
  permission: { type: "string" },
  lines: { type: "string" },
  takeover: { type: "string" },
} as const;

type Options = ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>["values"];

interface Command {
  /** Left out for a command that only `vibex-server` itself runs. */
  readonly usage?: string;
  /** Set for a process whose heap may grow while bulk data passes through it. A keeper decides that for itself. */
  readonly carriesBulkData?: true;
  /** Returns what to print, or undefined when the process is to carry on. */
  readonly run: (layout: Layout, options: Options) => Promise<unknown>;
}

const start = () => import("./start.ts");
const admin = () => import("./admin.ts");

const COMMANDS: Readonly<Record<string, Command>> = {
  start: {
    usage: "[--pairing PERMISSION]  Starts the current version's server, unless one runs.",
    run: async (layout, { pairing }) => (await start()).start(layout, permissionOf(pairing)),
  },
  status: {
    usage: " Reports on the running server.",
    run: async (layout) => (await admin()).serverStatus(layout),
  },
  stop: {
    usage: "[--end-work]  Stops the server. With --end-work, also every terminal and agent.",
    run: async (layout, options) => (await admin()).stop(layout, options["end-work"] ?? false),
  },
  restart: {
    usage: " Replaces the server. Terminals, agents and commands carry on.",
    run: async (layout) => (await start()).restart(layout),
  },
  "pairing-code": {
    usage: "[--permission PERMISSION]  Gives a code with which one device can pair.",
    run: async (layout, { permission }) => (await admin()).pairingCode(layout, permissionOf(permission)),
  },
  logs: {
    usage: "[--lines N]  Prints the end of each log.",
    run: async (layout, { lines }) => (await import("./logs.ts")).readLogs(layout, lines),
  },
  "self-test": {
    usage: " Opens a terminal and a database, to show that this version works here.",
    run: async (layout) => (await import("./self-test.ts")).selfTest(layout),
  },
  activate: {
    usage: "[--force]  Makes this version current, if it is newer and the host is not pinned.",
    run: async (layout, { force, pairing }) =>
      (await start()).activate(layout, force ? "force" : "newer", permissionOf(pairing)),
  },
  rollback: {
    usage: "[--older-data]  Run from the previous version: makes it current again, and pins it.",
    run: async (layout, options) =>
      (await start()).activate(layout, options["older-data"] ? "rollback-data" : "rollback"),
  },
  backup: {
    usage: " Prints a backup file.",
    run: async (layout) => (await import("./backup/write-backup.ts")).writeBackup(layout),
  },
  restore: {
    usage: " Replaces the data with that of the backup file on stdin, and keeps a copy.",
    run: async (layout) => (await import("./backup/restore.ts")).restore(layout),
  },
  "check-up": {
    usage: " Checks the database, the disk and what a logout would end.",
    run: async (layout) => (await import("./check-up.ts")).checkUp(layout),
  },
  bridge: {
    usage: " Carries sockets and shells over stdin and stdout, for a link that forwards none.",
    carriesBulkData: true,
    run: async () => (await import("./bridge.ts")).runBridge(),
  },
  serve: {
    carriesBulkData: true,
    run: (layout, { daemon, takeover }) =>
      runDaemon("vibex-server", daemon, async () => (await import("./serve.ts")).serve(layout, takeover)),
  },
  keeper: {
    run: (layout, { daemon }) =>
      runDaemon("vibex-keeper", daemon, async () => {
        const [{ holdOwnVersion }, { runKeeper }] = await Promise.all([
          import("../host/versions.ts"),
          import("../keeper/run.ts"),
        ]);
        holdOwnVersion(layout);
        await runKeeper(layout);
      }),
  },
  parser: {
    run: () => runDaemon("vibex-parser", false, async () => (await import("../parser/run.ts")).runParser()),
  },
};

/** With `--json`, the result is one line on stdout, or the error is one line on stderr. */
export async function runCommand(args: string[]): Promise<void> {
  const json = args.includes("--json");
  try {
    const { values, positionals } = parse(args);
    const [name = ""] = positionals;
    if (values.help || !name) return console.log(usage());
    const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
    if (!command) throw new VibexError("invalid_input", `There is no command "${name}".`, { next: usage() });
    if (command.carriesBulkData) (await import("../host/heap-room.ts")).makeHeapRoomForBulk();
    const layout = readLayout();
    const result = await command.run(layout, values).catch((thrown: unknown) => {
      throw explainReadOnlyFolder(layout, explain(thrown));
    });
    if (result === undefined) return;
    console.log(typeof result === "string" && !json ? result : JSON.stringify(result, undefined, json ? 0 : 2));
  } catch (thrown) {
    const error = explain(thrown);
    console.error(
      json ? JSON.stringify({ error }) : [error.message, error.detail, error.next].filter(Boolean).join("\n"),
    );
    process.exitCode = 1;
  }
}

function parse(args: string[]) {
  try {
    return parseArgs({ args, options: OPTIONS, allowPositionals: true });
  } catch (error) {
    throw new VibexError("invalid_input", VibexError.from(error).message, { next: usage() });
  }
}

function usage(): string {
  const lines = Object.entries(COMMANDS).flatMap(([name, { usage }]) => (usage ? [`  ${name} ${usage}`] : []));
  return ["Usage: vibex-server COMMAND [--json]", ...lines].join("\n");
}

function permissionOf(text: string | undefined): Permission | undefined {
  const permission = PERMISSIONS.find((known) => known === text);
  if (text === undefined || permission) return permission;
  throw new VibexError("invalid_input", `"${text}" is not one of ${PERMISSIONS.join(", ")}.`);
}

async function runDaemon(name: string, spawned: boolean | undefined, run: () => Promise<void>): Promise<undefined> {
  const { nameProcess, reportStart } = await import("../host/daemon.ts");
  nameProcess(name);
  await (spawned ? reportStart(() => run().catch((error: unknown) => Promise.reject(explain(error)))) : run());
  // Node writes the cache at exit, which for a daemon may be never.
  setTimeout(flushCompileCache, 1_000).unref();
}

/**
 * Code that fails to load means damaged files or incompatible system libraries. The client can repair both, given this
 * error code.
 */
function explain(thrown: unknown): VibexError {
  const unloadable =
    thrown instanceof SyntaxError || hasCode(thrown, "ERR_DLOPEN_FAILED", "ERR_MODULE_NOT_FOUND", "MODULE_NOT_FOUND");
  const error = VibexError.from(thrown);
  if (!unloadable) return error;
  return new VibexError("runtime_unusable", "A part of the server does not load.", {
    detail: error.message,
    cause: thrown,
  });
}
