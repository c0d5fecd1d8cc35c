import { setTimeout as sleep } from "node:timers/promises";
import { listProcesses, readProcess, signalProcess } from "#node-common/processes/process-table.ts";
import { hangUp } from "../host/hang-up.ts";
import type { Layout } from "../host/layout.ts";
import { KeeperLink } from "./keeper-link.ts";
import { keeperProcesses } from "./sockets.ts";

/** How long to wait for a keeper that answers, but does not finish ending its work. */
const QUIT_MS = 15_000;

/** Ends every keeper but this process, with all its work, whether or not it answers. False if there was none. */
export async function endKeepers(layout: Layout): Promise<boolean> {
  const others = (): number[] => [...keeperProcesses(layout).keys()].filter((pid) => pid !== process.pid);
  const running = others();
  // Send SIGCONT first, so that a keeper which was suspended with SIGSTOP can end its work in the usual way.
  for (const pid of running) signalProcess(pid, "SIGCONT");
  using connections = new DisposableStack();
  const links = (await KeeperLink.toAll(layout)).map((link) => connections.use(link));
  await Promise.all(links.filter(({ pid }) => pid !== process.pid).map(askToQuit));
  const survivors = links.flatMap(({ isGone, pid }) => (isGone || !pid || pid === process.pid ? [] : [pid]));
  const unreachable = others().filter((pid) => !links.some((link) => link.pid === pid));
  await Promise.all([...survivors, ...unreachable].map(kill));
  return running.length + links.length > 0;
}

async function askToQuit(keeper: KeeperLink): Promise<void> {
  const quit = keeper.call("quit", { endWork: true }).then(() => keeper.caller.closed);
  await Promise.race([quit.catch(() => {}), sleep(QUIT_MS, undefined, { ref: false })]);
}

async function kill(pid: number): Promise<void> {
  const children = listProcesses().filter(({ parent }) => parent === pid);
  signalProcess(pid, "SIGKILL");
  // Each terminal, agent and command leads a session. The other children are parsers.
  const ending = children.map(async (child) => {
    if (child.session === child.pid) await hangUp(child.pid, Promise.resolve());
    else signalProcess(child.pid, "SIGKILL");
  });
  await Promise.all(ending);
  for (let waited = 0; readProcess(pid) && waited < 2_000; waited += 10) await sleep(10);
}
