import type { runtimeArea } from "#protocol/contract/runtime.ts";
import type { Feature, ServerContext } from "./context.ts";
import { exec } from "./exec.ts";

type Collections = () => [string, () => { id: string }[]][];

export function runtimeFeature(context: ServerContext, collections: Collections): Feature<typeof runtimeArea> {
  const { events, environment, terminals } = context;
  return {
    collections: {},
    handlers: {
      "runtime.status": () => context.status(),
      async "state.get"() {
        await terminals.reprobe();
        return {
          generation: events.generation,
          sequence: events.sequence,
          collections: Object.fromEntries(collections().map(([name, list]) => [name, list()])),
        };
      },
      "environment.refresh": async () => ({ path: (await environment.refresh()).PATH ?? "" }),
      exec: (input, stream) => exec(context, input, stream),
    },
  };
}
