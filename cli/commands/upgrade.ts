import type { Command } from "@commander-js/extra-typings";
import { type HostProfile, knownServerOf } from "#orchestrator/hosts/host-profile.ts";
import type { HostShell } from "#orchestrator/install/host-shell.ts";
import type * as Upkeep from "#orchestrator/install/upkeep.ts";
import type { Cli } from "../cli.ts";
import { printStatus } from "./hosts.ts";

export function addUpgradeCommands(program: Command, cli: Cli): void {
  async function onHost<Result>(
    target: string,
    task: (upkeep: typeof Upkeep, shell: HostShell, profile: HostProfile) => Promise<Result>,
  ): Promise<Result> {
    const [route, upkeep] = await Promise.all([cli.route(target), import("#orchestrator/install/upkeep.ts")]);
    return route.withShell((shell) => task(upkeep, shell, route.profile));
  }

  async function show(profile: HostProfile, installation: Upkeep.VersionChange, news?: string): Promise<void> {
    await profile.remember(knownServerOf(installation));
    for (const line of [news ?? [], installation.warnings].flat()) cli.note(line);
    printStatus(cli, {
      target: profile.key.target,
      state: "running",
      ...installation.status,
      pinned: installation.pinned,
    });
  }

  program
    .command("upgrade")
    .description("install this client's server, or a bundle; terminals and agents carry on")
    .argument("<target>")
    .option("--bundle <folder>", "a folder made by `npm run bundle`")
    .option("--force", "even if the host has a newer version")
    .action((target, { bundle, force }) =>
      onHost(target, async ({ upgrade }, shell, profile) => {
        const change = await upgrade(shell, {
          installDir: profile.installDir,
          cache: profile.paths.cache,
          bundleDir: bundle,
          force,
          report: (progress) => cli.status.step(progress, true),
        });
        const { version } = change.status;
        const { from = version } = change;
        const news = from === version ? `Installed this build of ${version}.` : `Went from ${from} to ${version}.`;
        await show(profile, change, change.changed ? news : `${target} already has this build of ${version}.`);
      }),
    );

  program
    .command("rollback")
    .description("go back to the previous version, and pin it")
    .argument("<target>")
    .action((target) =>
      onHost(target, async ({ rollback }, shell, profile) => {
        const change = await rollback(shell, { installDir: profile.installDir, confirm: cli.confirm });
        await show(
          profile,
          change,
          `Went from ${change.from} to ${change.status.version}. \`vibex unpin\` lifts the pin.`,
        );
      }),
    );

  for (const pinned of [true, false]) {
    program
      .command(pinned ? "pin" : "unpin")
      .description(
        pinned ? "keep the host on its version, whichever client connects" : "let connecting upgrade the host again",
      )
      .argument("<target>")
      .action((target) =>
        onHost(target, async ({ setPinned }, shell, { installDir }) => {
          await setPinned(shell, pinned, { installDir });
          cli.print(
            { pinned },
            pinned ? `Connecting will not upgrade ${target}.` : `A newer client will upgrade ${target}.`,
          );
        }),
      );
  }

  program
    .command("restart")
    .description("replace the server process; terminals and agents carry on")
    .argument("<target>")
    .action((target) =>
      onHost(target, async ({ restart }, shell, profile) =>
        show(profile, await restart(shell, { installDir: profile.installDir })),
      ),
    );

  program
    .command("uninstall")
    .description("end all work and remove the server, after asking; keeps its data and your workspaces")
    .argument("<target>")
    .option("--purge", "remove the server's database and logs too")
    .action((target, { purge }) =>
      onHost(target, async ({ uninstall }, shell, { installDir, store, key }) => {
        const result = await uninstall(shell, { installDir, purge, confirm: cli.confirm });
        // Without its data the host has no pairing either. With it, the record still says where that data is.
        if (purge) store.forget(key);
        const what = result.removed ? `Removed vibex-server from ${target}.` : `Nothing is installed on ${target}.`;
        const kept = purge ? "What else was there stays in" : "Its data stays in";
        cli.print(result, result.kept ? `${what} ${kept} ${result.kept}.` : what);
      }),
    );
}
