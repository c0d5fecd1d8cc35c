import { execFile } from "node:child_process";
import { mkdtempDisposableSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { VibexError } from "#protocol/errors.ts";
import type { Layout } from "../host/layout.ts";

const TERMINAL_MS = 60_000;

/** Shows that this version works on this host: a real terminal, a real database, and ripgrep. */
export async function selfTest(layout: Layout): Promise<{ passed: string[] }> {
  const checks = { terminal: openTerminal, database: openDatabase, search: runRipgrep };
  const results = await Promise.allSettled(Object.values(checks).map((check) => check(layout)));
  for (const [index, result] of results.entries()) {
    if (result.status === "fulfilled") continue;
    const error = VibexError.from(result.reason);
    if (error.code === "disk_full") throw error;
    const message = `The server's self-test failed at the ${Object.keys(checks)[index]}.`;
    throw new VibexError("runtime_unusable", message, { detail: error.message });
  }
  return { passed: Object.keys(checks) };
}

async function openTerminal(): Promise<void> {
  const { spawn } = await import("node-pty");
  const terminal = spawn("/bin/sh", ["-c", "test -t 0 && test -t 1"], { cwd: "/", env: {} });
  using _timer = setTimeout(() => terminal.kill("SIGKILL"), TERMINAL_MS);
  const { exitCode, signal } = await new Promise<{ exitCode: number; signal?: number }>((exited) => {
    terminal.onExit(exited);
  });
  if (exitCode !== 0 || signal) throw new Error(`sh on a new terminal ended with ${signal || exitCode}.`);
}

/** Opens a test database in the state folder, because the write-ahead log has to work on that file system. */
async function openDatabase({ stateDir }: Layout): Promise<void> {
  const { default: Database } = await import("better-sqlite3");
  using folder = mkdtempDisposableSync(join(stateDir, "self-test-"));
  const database = new Database(join(folder.path, "test.db"));
  try {
    database.exec("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; CREATE TABLE test AS SELECT 1");
  } finally {
    database.close();
  }
}

async function runRipgrep({ versionDir }: Layout): Promise<void> {
  await promisify(execFile)(join(versionDir, "node_modules/bin/rg"), ["--version"], { env: {} });
}
