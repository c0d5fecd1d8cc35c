import type { Socket } from "node:net";
import { INITIAL_CREDIT_BYTES } from "#protocol/limits.ts";
import type { Handlers, InputOf, OutputOf } from "#protocol/wire/api.ts";
import { serve, uncheckedService } from "#protocol/wire/callee.ts";
import { copyItems, forwardStream } from "#protocol/wire/stream.ts";
import { socketTransport } from "#protocol/wire/transport.ts";
import type { Layout } from "../host/layout.ts";
import type { FirstKeeperApi, KeeperApi } from "../keeper-api/api.ts";
import { endKeepers } from "../keeper-api/end-keepers.ts";
import { Holders } from "../keeper-api/holders.ts";
import { KeeperLink } from "../keeper-api/keeper-link.ts";

const SMALL_WINDOW = { window: INITIAL_CREDIT_BYTES };

type Kind = "terminal" | "agent";
type ById = Exclude<keyof FirstKeeperApi["methods"], "identify" | "quit" | `${Kind}.list` | `${Kind}.launch`>;

/**
 * Answers a server of version 0.1.0 as if this keeper held the work of all keepers. That server knows only one, so
 * after a rollback it would otherwise mark the others' terminals stale, and kill their agents as strays.
 */
export async function serveFirstVersion(layout: Layout, socket: Socket): Promise<void> {
  using connections = new DisposableStack();
  const keepers = (await KeeperLink.toAll(layout)).map((link) => connections.use(link));
  const own = keepers.find(({ pid }) => pid === process.pid);
  if (!own) return void socket.destroy();
  const wire = serve(socketTransport(socket), uncheckedService(combine(layout, own, keepers)));
  // If a keeper exits, disconnect. The server then reconnects, and reconciles its records with the remaining keepers.
  await Promise.race([wire.closed, ...keepers.map(({ caller }) => caller.closed)]);
  wire.close();
}

function combine(layout: Layout, own: KeeperLink, keepers: KeeperLink[]): Handlers<FirstKeeperApi, void> {
  const holders = {
    terminal: new Holders(
      () => keepers,
      (keeper) => keeper.call("terminal.list", {}),
    ),
    agent: new Holders(
      () => keepers,
      (keeper) => keeper.call("agent.list", {}),
    ),
  };
  // Prefer a keeper of version 0.1.0, because a user who rolled back wants new work to run the old code.
  const forNewWork = keepers.find(({ identity }) => identity && !identity.abilities) ?? own;
  const holderOf = (name: string, id: string): KeeperLink =>
    holders[name.split(".")[0] as Kind].holderOf(id, false) ?? forNewWork;

  const byId =
    <Name extends ById>(name: Name) =>
    (input: InputOf<KeeperApi, Name> & { id: string }): Promise<OutputOf<KeeperApi, Name>> =>
      holderOf(name, input.id).call(name, input);

  async function list<Item extends { id: string; generation: number }>(held: Holders<Item>): Promise<Item[]> {
    const items: Item[] = [];
    await held.refresh((item) => items.push(item));
    // Fail unless every keeper answers. The server would take an incomplete list to mean that work has been lost.
    await Promise.all(keepers.map((keeper) => keeper.requireAnswer()));
    return items;
  }

  return {
    identify: () => own.call("identify", {}),
    async quit({ endWork }) {
      if (endWork) await endKeepers(layout);
      return own.call("quit", { endWork });
    },
    "terminal.list": () => list(holders.terminal),
    "agent.list": () => list(holders.agent),
    async "terminal.launch"(launch) {
      const keeper = holderOf("terminal", launch.id);
      holders.terminal.note(launch, keeper);
      return keeper.call("terminal.launch", launch);
    },
    async "agent.launch"(launch) {
      const keeper = holderOf("agent", launch.id);
      holders.agent.note(launch, keeper);
      return keeper.call("agent.launch", launch);
    },
    "terminal.send": byId("terminal.send"),
    "terminal.read": byId("terminal.read"),
    "terminal.close": byId("terminal.close"),
    "agent.prompt": byId("agent.prompt"),
    "agent.cancel": byId("agent.cancel"),
    "agent.answer": byId("agent.answer"),
    "agent.configure": byId("agent.configure"),
    "agent.signIn": byId("agent.signIn"),
    "agent.close": byId("agent.close"),
    "agent.discard": byId("agent.discard"),
    "terminal.view": (input, stream) =>
      forwardStream(stream, holderOf("terminal", input.id).caller.attach("terminal.view", input, SMALL_WINDOW)),
    "agent.events": (input, stream) =>
      forwardStream(stream, holderOf("agent", input.id).caller.attach("agent.events", input, SMALL_WINDOW)),
    async "terminal.watch"(_input, stream) {
      await Promise.all(keepers.map(({ caller }) => copyItems(caller.attach("terminal.watch", {}), stream)));
    },
  };
}
