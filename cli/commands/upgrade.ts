import type { Command } from "@commander-js/extra-typings";
import type { Progress } from "#client/connection/progress.ts";
import type { VersionChange } from "#orchestrator/install/upkeep.ts";
import type { Cli } from "../cli.ts";
import { printStatus } from "./hosts.ts";

export function addUpgradeCommands(program: Command, cli: Cli): void {
  async function logIn(target: string) {
    const [route, server] = await Promise.all([cli.route(target), import("#orchestrator/hosts/manage-server.ts")]);
    const show = ({ status, pinned, warnings }: VersionChange, summary?: string): void => {
      for (const line of [summary ?? [], warnings].flat()) cli.note(line);
      printStatus(cli, { target: route.profile.key.target, state: "running", ...status, pinned });
    };
    return { route, server, show };
  }

  program
    .command("upgrade")
    .description("install this client's server, or a bundle; terminals and agents carry on")
    .argument("<target>")
    .option("--bundle <folder>", "a folder made by `npm run bundle`")
    .option("--force", "even if the host has a newer version")
    .action(async (target, { bundle, force }) => {
      const { route, server, show } = await logIn(target);
      const report = (progress: Progress) => cli.status.step(progress, true);
      const change = await server.upgrade(route, { bundleDir: bundle, force, report });
      const { version } = change.status;
      const { from = version } = change;
      const summary = from === version ? `Installed this build of ${version}.` : `Went from ${from} to ${version}.`;
      show(change, change.changed ? summary : `${target} already has this build of ${version}.`);
    });

  program
    .command("rollback")
    .description("go back to the previous version, and pin it")
    .argument("<target>")
    .action(async (target) => {
      const { route, server, show } = await logIn(target);
      const change = await server.rollback(route, cli.confirm);
      show(change, `Went from ${change.from} to ${change.status.version}. \`vibex unpin\` lifts the pin.`);
    });

  for (const pinned of [true, false]) {
    program
      .command(pinned ? "pin" : "unpin")
      .description(
        pinned ? "keep the host on its version, whichever client connects" : "let connecting upgrade the host again",
      )
      .argument("<target>")
      .action(async (target) => {
        const { route, server } = await logIn(target);
        await server.setPinned(route, pinned);
        cli.print(
          { pinned },
          pinned ? `Connecting will not upgrade ${target}.` : `A newer client will upgrade ${target}.`,
        );
      });
  }

  program
    .command("restart")
    .description("replace the server process; terminals and agents carry on")
    .argument("<target>")
    .action(async (target) => {
      const { route, server, show } = await logIn(target);
      show(await server.restart(route));
    });

  program
    .command("uninstall")
    .description("end all work and remove the server, after asking; keeps its data and your workspaces")
    .argument("<target>")
    .option("--purge", "remove the server's database and logs too")
    .action(async (target, { purge }) => {
      const { route, server } = await logIn(target);
      const result = await server.uninstall(route, { purge, confirm: cli.confirm });
      const what = result.removed ? `Removed vibex-server from ${target}.` : `Nothing is installed on ${target}.`;
      const kept = purge ? "What else was there stays in" : "Its data stays in";
      cli.print(result, result.kept ? `${what} ${kept} ${result.kept}.` : what);
    });
}
