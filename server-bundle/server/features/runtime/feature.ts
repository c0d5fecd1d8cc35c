import type { runtimeArea } from "#protocol/contract/runtime.ts";
import type { Feature, ServerContext } from "../../core/context.ts";
import type { Terminals } from "../terminals/terminals.ts";
import { Commands } from "./commands.ts";

type Collections = () => [string, () => { id: string }[]][];

export function runtimeFeature(
  context: ServerContext,
  terminals: Terminals,
  collections: Collections,
): Feature<typeof runtimeArea> {
  const { events, environment } = context;
  const commands = new Commands(context);
  return {
    collections: {},
    work: () => commands.work(),
    handlers: {
      "runtime.status": () => context.keepers.check().then(() => context.status()),
      async "state.get"() {
        await terminals.reconcile();
        return {
          generation: events.generation,
          sequence: events.sequence,
          collections: Object.fromEntries(collections().map(([name, list]) => [name, list()])),
        };
      },
      "environment.refresh": async () => ({ path: (await environment.refresh()).PATH ?? "" }),
      exec: (input, stream, { device }) => commands.attach(input, stream, device),
    },
  };
}
