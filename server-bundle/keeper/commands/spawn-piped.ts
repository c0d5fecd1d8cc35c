import {
  type ChildProcess,
  type ChildProcessWithoutNullStreams,
  type SpawnOptionsWithoutStdio,
} from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { Socket } from "node:net";
import type { Readable, Writable } from "node:stream";
import { spawnChild } from "../spawn-child.ts";
import holdPipes from "./hold-pipes.sh" with { type: "text" };

export interface Piped {
  readonly child: ChildProcess;
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
}

/**
 * Starts a program on real pipes, as sshd does. Node's own are socket pairs, and Linux will not open one of those by
 * name, so `echo >/dev/stderr` would fail. Node cannot make a pipe, so a shell makes them and they are taken from it.
 */
export async function spawnPiped(file: string, args: string[], options: SpawnOptionsWithoutStdio): Promise<Piped> {
  if (process.platform !== "linux") {
    const child = spawnWithSockets(file, args, options);
    await once(child, "spawn");
    return { child, stdin: child.stdin, stdout: child.stdout, stderr: child.stderr };
  }
  using theirs = new DisposableStack();
  using ours = new DisposableStack();
  const holder = theirs.adopt(spawnWithSockets("/bin/sh", ["-c", holdPipes], { env: {} }), ({ stdin }) =>
    stdin.destroy(),
  );
  await once(holder, "spawn");
  const pid = Number.parseInt(String((await holder.stdout.iterator().next()).value), 10);
  const open = (slot: number, mode: "r" | "w"): number => openSync(`/proc/${pid}/fd/${slot}`, mode);
  const ourEnd = (slot: number, mode: "r" | "w"): Socket =>
    ours.adopt(new Socket({ fd: open(slot, mode), readable: mode === "r", writable: mode === "w" }), (end) =>
      end.destroy(),
    );
  const [stdin, stdout, stderr] = [ourEnd(3, "w"), ourEnd(4, "r"), ourEnd(5, "r")];
  const theirEnd = (slot: number, mode: "r" | "w"): number => theirs.adopt(open(slot, mode), closeSync);
  const stdio = [theirEnd(3, "r"), theirEnd(4, "w"), theirEnd(5, "w")] as const;
  const child = spawnChild(file, args, { ...options, stdio });
  await once(child, "spawn");
  ours.move();
  // Ending a socket only shuts it down, which a pipe's reader would never notice.
  return { child, stdin: stdin.once("finish", () => stdin.destroy()), stdout, stderr };
}

function spawnWithSockets(file: string, args: string[], options: SpawnOptionsWithoutStdio) {
  return spawnChild<ChildProcessWithoutNullStreams>(file, args, { ...options, stdio: ["pipe", "pipe", "pipe"] });
}
