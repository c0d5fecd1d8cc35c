import type { Command } from "@commander-js/extra-typings";
import type { Route } from "#orchestrator/connection/route.ts";
import type { StatusReport } from "#orchestrator/install/server-control.ts";
import type { KeeperStatus, ServerStatus } from "#protocol/contract/runtime.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { keeperName, notAnswering, notableKeepers } from "#protocol/installation/keeper-status.ts";
import type { Cli } from "../cli.ts";
import { age, table, wholeNumber } from "../format.ts";

const serverControl = () => import("#orchestrator/install/server-control.ts");

export function addHostCommands(program: Command, cli: Cli): void {
  program
    .command("hosts")
    .description("list ssh_config aliases, WSL distros and known runtimes")
    .action(async () => {
      const { hosts, problems } = await (await import("#orchestrator/hosts/host-list.ts")).listHosts(cli.settings);
      for (const { message, next } of problems) cli.note(`${message} ${next}`);
      const rows = hosts.map(({ name, provider, kindLabel, runtime, state, isDefault }) => [
        name,
        kindLabel ?? provider.kind,
        runtime?.version ?? "-",
        [state, isDefault && "default"].filter(Boolean).join(", "),
      ]);
      cli.print(
        hosts.map(({ name, provider, runtime, fields }) => ({ target: name, kind: provider.kind, runtime, ...fields })),
        table(["TARGET", "KIND", "SERVER", ""], rows, "No hosts. Name one as user@host, or add it to your ssh config."),
      );
    });

  program
    .command("connect")
    .description("install, start and pair as needed, then report")
    .argument("<target>")
    .option("--pair", "pair again with full control, even after a revocation")
    .option("--code <code>", "pair with a code from `device pair`, at that code's level")
    .action(async (target, { pair, code }) => {
      const request = pair || code !== undefined ? { code: code?.trim() } : undefined;
      const { status, deviceId, permission } = await cli
        .connect(target, { probe: true, pair: request, steps: "all" })
        .ready();
      printStatus(cli, { target, state: "running", ...status }, { deviceId, permission });
    });

  program
    .command("status")
    .description("report on the server; installs and starts nothing")
    .argument("<target>")
    .action(async (target) => {
      const [route, { readStatus, stoppedStatus }] = await Promise.all([routeIfUp(cli, target), serverControl()]);
      printStatus(cli, route ? await readStatus(route) : stoppedStatus(target));
    });

  program
    .command("tunnel")
    .description("keep a loopback port open to the server, and the login open for other commands")
    .argument("<target>")
    .option("--port <port>", "the local port; by default the system chooses", wholeNumber(1, 65_535))
    .action(async (target, options) => {
      const runtime = cli.connect(target);
      await runtime.ready();
      const { port } = cli.resources.use(await runtime.login.openTunnel(options.port));
      const url = `ws://127.0.0.1:${port}/v2`;
      cli.print({ port, url }, `${url} leads to ${target}. Ctrl-C closes it.`);
      await runtime.untilEnded(cli.signal);
    });

  program
    .command("logs")
    .description("print the end of the server's log")
    .argument("<target>")
    .option("-n, --lines <count>", "how many lines", wholeNumber(1, 100_000), 200)
    .action(async (target, { lines }) => {
      const log = (await (await serverControl()).readLog(await cli.route(target), lines)).trimEnd();
      cli.print({ log }, log);
    });

  program
    .command("stop")
    .description("stop the server and end its terminals and agents, after asking")
    .argument("<target>")
    .action(async (target) => {
      const route = await routeIfUp(cli, target);
      const stopped = route !== undefined && (await (await serverControl()).stopServer(route, cli.confirm));
      cli.print({ stopped }, stopped ? `Stopped the server on ${target}.` : `No server is running on ${target}.`);
    });

  program
    .command("forget")
    .description("forget a host on this computer; changes nothing on it")
    .argument("<target>")
    .action(async (target) => {
      const { store, key } = await cli.profile(target);
      if (!store.forget(key)) {
        throw new VibexError("invalid_input", `${target} is not a known runtime.`, { next: "See `vibex hosts`." });
      }
      cli.print({ forgotten: true }, `Forgot ${target}. Its server and its work go on.`);
    });
}

/** Logs in, but returns undefined for a stopped WSL distro, because logging in would start it. */
async function routeIfUp(cli: Cli, target: string): Promise<Route | undefined> {
  try {
    return await cli.route(target, { onlyIfRunning: true });
  } catch (error) {
    if (hasCode(error, "wsl_stopped")) return undefined;
    throw error;
  }
}

/** Prints a status report. `extra` is added to the JSON output only. */
export function printStatus(cli: Cli, report: StatusReport, extra?: object): void {
  const version = `vibex-server ${report.version}${report.pinned ? " (pinned)" : ""}`;
  const lines =
    report.state === "running"
      ? [
          `${report.target}: ${version} on ${report.hostname} (${report.platform}), up ${age(report.startedAt)}`,
          `Server ${report.serverId}, generation ${report.generation}, pid ${report.pids.server}; keeper pid ${report.pids.keeper}`,
          ...workLines(report),
        ]
      : [
          `${report.target}: ${report.state === "stopped" ? `${report.version ? `${version} is installed and` : "the host is"} not running` : "nothing is installed"}`,
        ];
  cli.print({ ...report, ...extra }, lines.join("\n"));
}

/** Work on a keeper that needs attention is listed under that keeper. */
function workLines({ work, keepers }: ServerStatus): string[] {
  const notable = notableKeepers(keepers);
  const usual = keepers?.flatMap((keeper) => (notable.includes(keeper) ? [] : keeper.work)) ?? work;
  const describe = (keeper: KeeperStatus): string => {
    if (keeper.isAnswering)
      return `${keeperName(keeper)} is of another build than the server, and exits when this has ended:`;
    const { message, next } = notAnswering(keeper);
    return `${message} ${next}`;
  };
  return [
    ...usual.map((line) => `Running: ${line}`),
    ...notable.flatMap((keeper) => [describe(keeper), ...keeper.work.map((line) => `  Running: ${line}`)]),
  ];
}
