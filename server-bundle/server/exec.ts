import { spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { constants } from "node:os";
import { resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import type { RemoteApi } from "#protocol/contract.ts";
import { VibexError } from "#protocol/errors.ts";
import type { AttachInputOf, CalleeStream } from "#protocol/wire/api.ts";
import { bytesOf, writeAll } from "#protocol/wire/stream.ts";
import { signalProcess } from "../process-table.ts";
import type { ServerContext } from "./context.ts";

const KILL_AFTER_MS = 2_000;

/** Runs a command for as long as its stream lasts. What must outlive the link belongs in a terminal. */
export async function exec(
  { workspaces, environment }: ServerContext,
  { command: [program = "", ...args], workspace, cwd: folder = "." }: AttachInputOf<RemoteApi, "exec">,
  stream: CalleeStream<RemoteApi, "exec">,
): Promise<void> {
  const cwd = resolve(workspaces.resolve(workspace).path, folder);
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
    throw new VibexError("folder_missing", `The host has no folder ${cwd}.`);
  }
  const { file, env } = await environment.locate(program, cwd);
  stream.signal.throwIfAborted();
  const child = spawn(file, args, { argv0: program, cwd, env: { ...env, PWD: cwd }, detached: true });
  await once(child, "spawn").catch((error: unknown) => {
    throw new VibexError("command_not_found", `${program} could not be run: ${VibexError.from(error).message}`);
  });
  const abandon = (): void => {
    const group = -Number(child.pid);
    if (signalProcess(group, "SIGHUP")) setTimeout(() => signalProcess(group, "SIGKILL"), KILL_AFTER_MS);
  };
  stream.signal.addEventListener("abort", abandon);
  if (stream.signal.aborted) abandon();
  // A command need not read all of its input.
  pipeline(bytesOf(stream), child.stdin).catch(() => {});
  await Promise.all([once(child, "exit"), writeAll(stream, child.stdout, 0), writeAll(stream, child.stderr, 1)]);
  stream.signal.removeEventListener("abort", abandon);
  const exitCode = child.signalCode ? 128 + constants.signals[child.signalCode] : Number(child.exitCode);
  await stream.send({ type: "exit", exitCode });
}
