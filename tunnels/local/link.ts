import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { homedir } from "node:os";
import { VibexError } from "#protocol/errors.ts";
import type { Link, ShellEnd, ShellProcess } from "../link.ts";

/** Opens a link to this machine. */
export function openLocalLink(): Link {
  if (process.platform === "win32") {
    throw new VibexError("target_invalid", "The target `local` needs Linux or macOS.", {
      next: "On Windows, use `wsl:` for your default distro, or wsl:DISTRO.",
    });
  }
  const closed = Promise.withResolvers<VibexError>();
  const open = new Set<() => void>();
  let ended: VibexError | undefined;

  return {
    kind: "local",
    closed: closed.promise,

    async shell(): Promise<ShellProcess> {
      if (ended) throw ended;
      // Started in its own session, so that Ctrl-C in the user's terminal does not reach it, just as with a remote
      // host.
      const child = spawn("/bin/sh", { cwd: homedir(), detached: true });
      child.stdin.on("error", () => {});
      const stop = () => {
        child.stdin.destroy();
        child.kill();
      };
      open.add(stop);
      const exit = new Promise<ShellEnd>((resolve) => {
        child.on("exit", (code) => resolve({ exitCode: code ?? undefined }));
        child.on("error", (error) => resolve({ failure: VibexError.from(error) }));
      }).finally(() => open.delete(stop));
      await once(child, "spawn");
      return { stdin: child.stdin, stdout: child.stdout, stderr: child.stderr, ended: exit, [Symbol.dispose]: stop };
    },

    async openSocket(path) {
      if (ended) throw ended;
      const socket = connect({ path, allowHalfOpen: true });
      const stop = () => socket.destroy();
      open.add(stop);
      socket.on("error", () => {}).on("close", () => open.delete(stop));
      await once(socket, "connect").catch((cause: unknown) => {
        throw new VibexError("socket_unavailable", `Nothing answers on ${path}.`, { cause });
      });
      return socket;
    },

    async [Symbol.asyncDispose]() {
      ended ??= new VibexError("link_lost", "The link was closed.");
      closed.resolve(ended);
      for (const stop of open) stop();
    },
  };
}
