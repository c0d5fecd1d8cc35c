import { mkdtempDisposableSync } from "node:fs";
import { onExit } from "signal-exit";

/** A new folder that only this user can enter. It is also removed if the process exits, as on Ctrl-C during a login. */
export function makePrivateFolder(prefix: string): { readonly path: string } & Disposable {
  const folder = mkdtempDisposableSync(prefix);
  const cancel = onExit(() => folder.remove());
  return {
    path: folder.path,
    [Symbol.dispose]() {
      cancel();
      folder.remove();
    },
  };
}
