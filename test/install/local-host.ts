import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { releaseOf } from "#protocol/installation/reports.ts";
import type { Client } from "#test/support/client.ts";
import { processesUsing } from "#test/support/processes.ts";
import { makeBundle } from "./bundles.ts";
import { INSTALL_DIR } from "./checks.ts";

/** What the `local` target has put in a client's home. */
export function localHost(client: Client) {
  const root = join(client.home, INSTALL_DIR);
  const list = (folder: string) => readdir(join(root, folder));
  return {
    root,
    list,
    versions: async () => (await list("versions")).map((id) => releaseOf(basename(id))).toSorted(),
    state: async (...names: string[]) => join(root, "machines", ...(await list("machines")), ...names),
    /** Sorted, so one server and one keeper are `["keeper", "serve"]`. */
    daemons: async () =>
      (await processesUsing(root))
        .flatMap(({ command }) => /main\.js (serve|keeper)/.exec(command)?.[1] ?? [])
        .toSorted(),
    install: async (version: string, ...flags: string[]) =>
      client.json(["upgrade", "local", "--bundle", await makeBundle(client.home, version), ...flags]),
  };
}
