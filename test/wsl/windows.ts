import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { join as shellJoin } from "shlex";
import { Wait } from "testcontainers";
import writeFileAtomic from "write-file-atomic";
import { describeContainer, Machine, type MachineOptions } from "#test/support/machine.ts";
import type { Settings } from "./stand-in/settings.ts";

const standIn = join(import.meta.dirname, "stand-in");

/** A folder with a stand-in wsl.exe in it. `path` is a PATH on which that comes first. */
export async function createStandIn(settings: Partial<Settings> = {}) {
  const folder = await mkdtemp(join(tmpdir(), "vx-wsl-"));
  const command = shellJoin([process.execPath, join(standIn, "main.ts"), folder]);
  // The cache spares each call the stripping of types, which takes as long as the rest of its start.
  const cache = shellJoin([`NODE_COMPILE_CACHE=${join(folder, "cache")}`]);
  await writeFile(join(folder, "wsl.exe"), `#!/bin/sh\nexport ${cache}\nexec ${command} "$@"\n`, { mode: 0o755 });
  await writeFile(join(folder, "calls"), "");
  const base: Settings = { distros: [], language: "de", dockerHost: process.env.DOCKER_HOST ?? "", ...settings };
  /** Replaces any earlier changes. */
  const configure = (changes: Partial<Settings>) =>
    writeFileAtomic(join(folder, "settings.json"), JSON.stringify({ ...base, ...changes }), { fsync: false });
  await configure({});
  return {
    path: `${folder}${delimiter}${process.env.PATH}`,
    distros: base.distros,
    configure,
    async calls(): Promise<{ pid: number; args: string[] }[]> {
      const lines = (await readFile(join(folder, "calls"), "utf8")).split("\n");
      return lines.filter(Boolean).map((line) => JSON.parse(line));
    },
    [Symbol.asyncDispose]: () => rm(folder, { recursive: true, force: true, maxRetries: 3 }),
  };
}

export interface DistroOptions extends MachineOptions {
  /** WSL's own default is 15 s. */
  readonly idleSeconds?: number;
}

/** A container for the stand-in to run commands in, with no sshd and no network. It stops when idle. */
export async function startDistro({ idleSeconds = 15, ...options }: DistroOptions = {}): Promise<Machine> {
  const read = (name: string) => readFile(join(standIn, name), "utf8");
  const files = {
    "/opt/wsl/init.sh": await read("init.sh"),
    "/opt/wsl/relay.pl": await read("relay.pl"),
    "/usr/bin/wslpath": await read("wslpath.sh"),
    "/usr/local/bin/df": await read("df.sh"),
    ...options.files,
  };
  const container = await (await describeContainer({ ...options, files }))
    .withNetworkMode("none")
    .withCommand(["sh", "/opt/wsl/init.sh", String(idleSeconds * 10)])
    .withWaitStrategy(Wait.forLogMessage("booted"))
    .start();
  return new Machine(container, options);
}
