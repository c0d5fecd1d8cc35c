import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  closeSync,
  existsSync,
  fstatSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readFileSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { type ErrorShape, VibexError } from "#protocol/errors.ts";
import type { Layout } from "./layout.ts";
import { logoutPolicy } from "./logout-policy.ts";
import { userEnvironment } from "./user-environment.ts";

/** Long enough for another process's upgrade followed by our own migrations, on a slow disk. */
const READY_MS = 240_000;
const MAX_CRASH_LOG_BYTES = 256 * 1024;
const MAX_DETAIL_BYTES = 3_000;
const REPORT_FD = 3;

export type DaemonRole = "serve" | "keeper";

interface DaemonReport {
  readonly error?: ErrorShape;
}

/**
 * Starts the server or a keeper, detached from this process and its login. Resolves when the daemon reports that it is
 * ready.
 */
export async function spawnDaemon(layout: Layout, role: DaemonRole, args: readonly string[] = []): Promise<void> {
  const command = [role, "--daemon", ...args];
  const scope = ["--user", "--scope", "--quiet", "--collect", `--description=Vibex Remote (${role})`];
  // By default systemd ends a whole scope when the kernel kills one of its processes for memory. OOMPolicy prevents
  // that, but systemd before 253 refuses it, so try without it next. If the user's systemd cannot be reached at all,
  // use no scope.
  const scopeOptions = (await logoutPolicy()).useScope ? [["--property=OOMPolicy=continue"], []] : [];
  let outcome: Awaited<ReturnType<typeof run>> | undefined;
  for (const options of scopeOptions) {
    outcome = await run(layout, role, "systemd-run", [...scope, ...options, "--", layout.launcher, ...command]);
    if (outcome.started) break;
  }
  if (!outcome?.started) outcome = await run(layout, role, layout.launcher, command);
  if (outcome.error) throw outcome.error;
}

/** The other end of `spawnDaemon`: runs `start`, says how it went, and exits if it failed. */
export async function reportStart(start: () => Promise<void>): Promise<void> {
  const say = (line: string) => {
    try {
      writeFileSync(REPORT_FD, `${line}\n`);
    } catch {
      // The parent process has gone, and the daemon should start anyway.
    }
  };
  say("started");
  try {
    await start();
  } catch (error) {
    console.error(error);
    say(JSON.stringify({ error: VibexError.from(error) }));
    process.exit(1);
  }
  say("{}");
  closeSync(REPORT_FD);
}

/**
 * Sets the name that `top` shows, and by which the launch script recognises a live server. `process.title` would also
 * hide the path from `ps`.
 */
export function nameProcess(name: string): void {
  if (existsSync("/proc/self/comm")) writeFileSync("/proc/self/comm", name);
}

/** Where a daemon's stderr goes: what Node prints when it crashes. */
function crashLog(layout: Layout, role: DaemonRole): string {
  return join(layout.logDir, role === "serve" ? "server.stderr" : "keeper.stderr");
}

async function run(layout: Layout, role: DaemonRole, program: string, args: string[]) {
  const log = openCrashLog(layout, role);
  const child = spawn(program, args, {
    cwd: "/",
    detached: true,
    env: userEnvironment(),
    stdio: ["ignore", "ignore", log?.fd ?? "ignore", "pipe"],
  });
  if (log) closeSync(log.fd);
  const exited = once(child, "exit").then(
    ([code, signal]) => `ended with ${signal ?? `code ${code}`}`,
    (error: Error) => `could not be run (${error.message})`,
  );
  const timer = setTimeout(() => child.kill("SIGKILL"), READY_MS);
  const [started, last] = (await text(child.stdio[REPORT_FD] as Readable).catch(() => "")).split("\n");
  const report = last ? (JSON.parse(last) as DaemonReport) : undefined;
  // Wait for a failed daemon to exit, as it holds its locks until then.
  const how = report && !report.error ? undefined : await exited;
  clearTimeout(timer);
  child.unref();
  if (!how) return { started: true };
  if (report?.error) return { started: true, error: VibexError.fromShape(report.error) };

  const printed = log && readFileSync(crashLog(layout, role)).subarray(log.offset);
  const error = new VibexError(
    "server_start_failed",
    `The ${role === "serve" ? "server" : role} ${how} while starting.`,
    {
      detail: printed?.subarray(-MAX_DETAIL_BYTES).toString(),
    },
  );
  return { started: Boolean(started), error };
}

function openCrashLog(layout: Layout, role: DaemonRole) {
  try {
    mkdirSync(layout.logDir, { recursive: true, mode: 0o700 });
    const fd = openSync(crashLog(layout, role), "a", 0o600);
    if (fstatSync(fd).size > MAX_CRASH_LOG_BYTES) ftruncateSync(fd);
    return { fd, offset: fstatSync(fd).size };
  } catch {
    // Ignore a full disk, because the user needs a terminal to free some space.
    return undefined;
  }
}
