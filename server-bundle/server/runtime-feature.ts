import type { runtimeArea } from "#protocol/contract/runtime.ts";
import { Commands } from "./commands.ts";
import type { Feature, ServerContext } from "./context.ts";

type Collections = () => [string, () => { id: string }[]][];

export function runtimeFeature(context: ServerContext, collections: Collections): Feature<typeof runtimeArea> {
  const { events, environment, terminals } = context;
  const commands = new Commands(context);
  return {
    collections: {},
    work: () => commands.work(),
    handlers: {
      "runtime.status": () => context.keepers.check().then(() => context.status()),
      async "state.get"() {
        await terminals.reprobe();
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
