import { randomBytes } from "node:crypto";
import { execa } from "execa";
import { createClient } from "#test/support/client.ts";
import { createStandIn, type DistroOptions, startDistro } from "./windows.ts";

/** The tests add a user to this distro and stop it, so it should be one made for them. */
const realDistro = process.env.VIBEX_TEST_WSL_DISTRO;

export type Wsl = Awaited<ReturnType<typeof startWsl>>;

/** A distro behind a wsl.exe: the one that `VIBEX_TEST_WSL_DISTRO` names, or else a container behind the stand-in. */
export async function startWsl(options?: DistroOptions) {
  await using stack = new AsyncDisposableStack();
  const distro = realDistro ?? "Debian";
  /** What a process needs in its environment to find and run this wsl.exe. */
  const env: Record<string, string> = { PATH: process.env.PATH ?? "" };
  if (!realDistro) {
    const { id } = stack.use(await startDistro(options));
    env.PATH = stack.use(await createStandIn({ distros: [{ name: distro, container: id }] })).path;
  } else if (process.env.WSL_INTEROP) {
    env.WSL_INTEROP = process.env.WSL_INTEROP;
  }
  const wslExe = execa({ env: { ...env, WSL_UTF8: "1" }, extendEnv: false });
  const owned = stack.move();
  return {
    distro,
    env,
    /** Runs a script of `sh` from the user's home, starting the distro if it is stopped, and returns its output. */
    async exec(script: string, user = "root"): Promise<string> {
      const args = ["-d", distro, "-u", user, "--cd", "~", "--exec", "/bin/sh", "-es"];
      return (await wslExe("wsl.exe", args, { input: script })).stdout;
    },
    async isRunning(): Promise<boolean> {
      const { stdout } = await wslExe("wsl.exe", ["--list", "--running", "--quiet"], { lines: true });
      return stdout.includes(distro);
    },
    async terminate(): Promise<void> {
      await wslExe("wsl.exe", ["--terminate", distro]);
    },
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

/** A fresh user in a distro, and a fresh client for which `target` leads there. Without a distro, it starts one. */
export async function wslWorld(shared?: Wsl) {
  await using stack = new AsyncDisposableStack();
  const wsl = shared ?? stack.use(await startWsl());
  const user = `vibex${randomBytes(4).toString("hex")}`;
  await wsl.exec(`useradd --create-home --shell /bin/bash ${user}`);
  stack.defer(async () => {
    await wsl.exec("kill -KILL -1 || true", user);
    await wsl.exec(`userdel --force --remove ${user}`);
  });
  const client = stack.use(await createClient(wsl.env));
  const owned = stack.move();
  return {
    wsl,
    user,
    home: `/home/${user}`,
    client,
    target: `wsl:${user}@${wsl.distro}`,
    exec: (script: string) => wsl.exec(script, user),
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}
