import { setImmediate } from "node:timers/promises";
import type { BridgeApi } from "#desktop/bridge/contract.ts";
import { contract, type RemoteApi } from "#protocol/contract.ts";
import { VibexError } from "#protocol/errors.ts";
import type { AttachInputOf, AttachmentName, InputOf, MethodName } from "#protocol/wire/api.ts";
import type { Call } from "#protocol/wire/callee.ts";
import { copyItems, type Stream, whenAborted } from "#protocol/wire/stream.ts";
import type { Host } from "./host.ts";

/** Names that a window may not use. It must not be able to act as the user's SSH agent. */
const FORBIDDEN_NAMES: readonly string[] = ["ssh-agent.forward"] satisfies AttachmentName<RemoteApi>[];

export async function callRemote(host: Host, name: string, input: unknown, call: Call): Promise<unknown> {
  requireAllowed(contract.methods, name);
  const output = await host.readyRuntime.call(name, input as InputOf<RemoteApi, MethodName<RemoteApi>>, {
    signal: call.signal,
    onProgress: call.progress,
  });
  // Wait a turn, so that changed records reach the window before the reply does. It can then show what it just created.
  await setImmediate();
  return output;
}

/** Passes one stream through to the host. It ends with `connection_lost` if the link drops, and is never resumed here. */
export async function attachRemote(
  host: Host,
  { name, input, window, waitsForLink }: AttachInputOf<BridgeApi, "remote.attach">,
  windowStream: Stream<unknown, unknown>,
): Promise<void> {
  requireAllowed(contract.attachments, name);
  await (waitsForLink ? host.runtime : host.readyRuntime).follow(name, {
    window,
    signal: windowStream.signal,
    input: () => input as AttachInputOf<RemoteApi, AttachmentName<RemoteApi>>,
    async use(hostStream: Stream<unknown, unknown>, { caller }) {
      copyItems(windowStream, hostStream).then(
        () => hostStream.end(),
        () => hostStream.close(),
      );
      try {
        await copyItems(hostStream, windowStream);
      } catch (error) {
        // Throw a new error, so that `follow` does not attach again here. Only the window knows where to resume.
        throw error === caller.wire.reason ? new VibexError("connection_lost") : error;
      }
      await windowStream.end();
      await whenAborted(hostStream.signal);
    },
  });
}

/** Throws unless a window may use this name. The input is not checked here, because the server validates it. */
function requireAllowed<Table extends object>(table: Table, name: string): asserts name is keyof Table & string {
  if (!Object.hasOwn(table, name) || FORBIDDEN_NAMES.includes(name)) {
    throw new VibexError("method_unknown", `A window cannot use ${JSON.stringify(name)}.`);
  }
}
