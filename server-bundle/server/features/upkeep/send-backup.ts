import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { printedError } from "#protocol/errors/printed-error.ts";
import { VibexError } from "#protocol/errors.ts";
import { type Stream, writeAll } from "#protocol/wire/stream.ts";
import type { Layout } from "../../../host/layout.ts";
import { userEnvironment } from "../../../host/user-environment.ts";

/** Makes the backup in a child process, because SQLite copies synchronously and would block keystrokes in this one. */
export async function sendBackup({ launcher }: Layout, stream: Stream): Promise<void> {
  const child = spawn(launcher, ["backup", "--json"], {
    env: userEnvironment(),
    stdio: ["ignore", "pipe", "pipe"],
    signal: stream.signal,
  });
  const [errorOutput] = await Promise.all([text(child.stderr), once(child, "close"), writeAll(stream, child.stdout)]);
  if (child.exitCode === 0) return;
  const how = child.signalCode ?? child.exitCode;
  throw (
    printedError(errorOutput) ?? new VibexError("internal", `The backup ended with ${how}.`, { detail: errorOutput })
  );
}
