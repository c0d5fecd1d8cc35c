import { once } from "node:events";
import { join } from "node:path";
import { execa } from "execa";

/** An ssh-agent of the test's own, with its socket in `folder`. */
export async function startAgent(folder: string, ...keyFiles: string[]) {
  const socket = join(folder, "agent.sock");
  const agent = execa("ssh-agent", ["-D", "-a", socket], { reject: false, stdin: "ignore" });
  // Its socket is there a moment before it listens.
  await once(agent.stdout, "data");
  await execa("ssh-add", keyFiles, { env: { SSH_AUTH_SOCK: socket } });
  return {
    socket,
    async [Symbol.asyncDispose]() {
      agent.kill();
      await agent;
    },
  };
}

/** Makes a key with no passphrase, unless `options` give one. */
export async function makeKey(folder: string, name: string, ...options: string[]): Promise<string> {
  const file = join(folder, name);
  await execa("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-C", name, "-f", file, ...options]);
  return file;
}
