import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { VibexError } from "#protocol/errors.ts";
import type { Settings } from "../settings.ts";
import { makePrivateFolder } from "./private-folder.ts";

/** A socket path may have 103 bytes on macOS, and ssh first listens on a temporary name that is 17 bytes longer. */
const MAX_PATH_BYTES = 86;
/** ssh reports its login a moment before it listens on the control socket, so connecting is retried for this long. */
const LISTEN_WAIT_MS = 2000;

export interface ControlSocket extends Disposable {
  readonly path: string;
  connect(): Promise<Socket>;
}

/**
 * A private path on which our ssh can listen as a ControlMaster. Undefined on Windows, if the user has a ControlPath,
 * or if ssh could not use the temporary folder's path.
 */
export function makeControlSocket(settings: Settings): ControlSocket | undefined {
  const prefix = join(tmpdir(), "vibex-ssh-");
  const fits = Buffer.byteLength(`${prefix}XXXXXX/s`) <= MAX_PATH_BYTES && !/[%$]/.test(prefix);
  if (process.platform === "win32" || settings.isOn("controlpath") || !fits) return undefined;
  const folder = makePrivateFolder(prefix);
  const path = join(folder.path, "s");
  return {
    path,
    async connect() {
      for (const deadline = performance.now() + LISTEN_WAIT_MS; ; await sleep(2)) {
        const socket = connect(path).on("error", () => {});
        try {
          await once(socket, "connect");
          return socket;
        } catch (cause) {
          if (performance.now() > deadline) throw new VibexError("socket_unavailable", undefined, { cause });
        }
      }
    },
    [Symbol.dispose]: () => folder[Symbol.dispose](),
  };
}
