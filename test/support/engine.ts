import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, open, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { canInstall, installPackages, isOnPath } from "../../scripts/required-programs.ts";
import { testCache } from "./folders.ts";
import { takeLock } from "./lock.ts";
import { isRunning } from "./processes.ts";
import { waitFor } from "./wait.ts";

const folder = join(testCache, "engine");
const privateAddress = `unix://${folder}/docker.sock`;
/** One empty file for each process that needs the private engine, named by its pid. The last to leave stops it. */
const users = join(folder, "users");
const pidFile = join(folder, "pid");

/** Points `DOCKER_HOST` at an engine that answers: the user's own, or else a private one. */
export async function useEngine(): Promise<AsyncDisposable> {
  if (await useOwnEngine()) return new AsyncDisposableStack();
  if (!canInstall()) {
    throw new Error(
      "The end-to-end tests run their hosts in Docker, and `docker version` fails. Install Docker Engine or Docker " +
        "Desktop, start it, and let this user reach it. `npm run test:unit` needs no Docker.",
    );
  }
  await using _lock = await takeLock("engine");
  await installEngine();
  // Under systemd, installing starts an engine, and a second one would fight it for the bridge.
  if (await useOwnEngine()) return new AsyncDisposableStack();
  process.env.DOCKER_HOST = privateAddress;
  process.env.TESTCONTAINERS_HOST_OVERRIDE = "127.0.0.1";
  if (!(await answers())) await startPrivateEngine();
  await writeFile(join(users, String(process.pid)), "");
  return { [Symbol.asyncDispose]: leavePrivateEngine };
}

export function isPrivateEngine(): boolean {
  return process.env.DOCKER_HOST === privateAddress;
}

async function useOwnEngine(): Promise<boolean> {
  if (isPrivateEngine() || !(await answers())) return false;
  // testcontainers does not read Docker's contexts.
  const { stdout } = await execa("docker", ["context", "inspect", "--format", "{{.Endpoints.docker.Host}}"]);
  process.env.DOCKER_HOST = stdout;
  return true;
}

async function answers(): Promise<boolean> {
  const { failed } = await execa("docker", ["version"], { reject: false, timeout: 60_000 });
  return !failed;
}

async function startPrivateEngine(): Promise<void> {
  console.error(`No Docker engine answers. Starting a private one in ${folder}; it stops when this run ends.`);
  await rm(users, { recursive: true, force: true });
  await rm(pidFile, { force: true });
  await mkdir(users, { recursive: true, mode: 0o700 });
  const logFile = join(folder, "log");
  await using log = await open(logFile, "w");
  const places = ["--data-root", `${folder}/data`, "--exec-root", `${folder}/exec`, "--pidfile", pidFile];
  // These leave the machine's firewall alone, and give containers no way out.
  const network = ["--iptables=false", "--ip-forward=false", "--ip-masq=false", "--ip=127.0.0.1"];
  const engine = spawn("/usr/sbin/dockerd", [...places, ...network, "-H", privateAddress], {
    detached: true,
    stdio: ["ignore", log.fd, log.fd],
    env: { ...process.env, PATH: `${process.env.PATH}:/usr/sbin:/sbin` },
  });
  engine.unref();
  await waitFor("the private Docker engine", async () => {
    if (engine.exitCode !== null) throw new Error(`dockerd did not start:\n${await readFile(logFile, "utf8")}`);
    return answers();
  });
}

async function installEngine(): Promise<void> {
  const needed = { "docker.io": "/usr/sbin/dockerd", mmdebstrap: "/usr/bin/mmdebstrap" };
  const missing = Object.entries(needed).flatMap(([name, file]) => (existsSync(file) ? [] : [name]));
  // From Debian 13 on, the client is a package of its own, which docker.io only recommends.
  if (missing.length > 0) await installPackages(missing, { recommends: !isOnPath("docker") });
}

async function leavePrivateEngine(): Promise<void> {
  await using _lock = await takeLock("engine");
  await rm(join(users, String(process.pid)), { force: true });
  for (const user of await readdir(users)) {
    if (await isRunning(Number(user))) return;
  }
  const pid = Number(await readFile(pidFile, "utf8"));
  process.kill(pid, "SIGTERM");
  await waitFor("the private Docker engine to stop", async () => !(await isRunning(pid)));
}
