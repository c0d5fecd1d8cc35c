import { setImmediate } from "node:timers/promises";
import { TerminalSession } from "#client/terminals/terminal-session.ts";
import type { BridgeApi } from "#desktop/bridge/contract.ts";
import { contract, type RemoteApi } from "#protocol/contract.ts";
import { VibexError } from "#protocol/errors.ts";
import type { AttachInputOf, AttachmentName, CalleeStream, InputOf, MethodName } from "#protocol/wire/api.ts";
import type { Call } from "#protocol/wire/callee.ts";
import { copyItems, type Stream, whenAborted } from "#protocol/wire/stream.ts";
import type { Host } from "./host.ts";

/** It would let a window stand in for the user's SSH agent. */
const WITHHELD: readonly string[] = ["ssh-agent.forward"] satisfies AttachmentName<RemoteApi>[];
const CLEAR_SCROLLBACK = Buffer.from("\x1b[?1049l\x1b[3J");

export async function callRemote(host: Host, name: string, input: unknown, call: Call): Promise<unknown> {
  allow(contract.methods, name);
  const output = await host.readyRuntime.call(name, input as InputOf<RemoteApi, MethodName<RemoteApi>>, {
    signal: call.signal,
    onProgress: call.progress,
  });
  // The records that a call changed reach the window first, so that it can show what it has just made.
  await setImmediate();
  return output;
}

export async function attachRemote(
  host: Host,
  { name, input, window }: AttachInputOf<BridgeApi, "remote.attach">,
  near: Stream<unknown, unknown>,
): Promise<void> {
  allow(contract.attachments, name);
  const runtime = host.readyRuntime;
  const wire = runtime.connection.session?.caller.wire;
  const checked = input as AttachInputOf<RemoteApi, AttachmentName<RemoteApi>>;
  using far: Stream<unknown, unknown> = await runtime.attach(name, checked, { window, signal: near.signal });
  void whenAborted(near.signal).then(() => far.close());
  copyItems(near, far).then(
    () => far.end(),
    () => far.close(),
  );
  try {
    await copyItems(far, near);
  } catch (error) {
    throw error === wire?.reason ? new VibexError("connection_lost") : error;
  }
  await near.end();
  await whenAborted(far.signal);
}

export async function showTerminal(
  host: Host,
  { terminal, size, colours }: AttachInputOf<BridgeApi, "terminal.open">,
  stream: CalleeStream<BridgeApi, "terminal.open">,
): Promise<void> {
  using session = new TerminalSession(
    host.runtime,
    { terminal, size, colours },
    {
      output: (bytes) => stream.write(bytes),
      snapshot: (text, history) => stream.write(history ? Buffer.concat([CLEAR_SCROLLBACK, text]) : text),
      resized: (size, yours) => void stream.send({ size, yours }),
    },
  );
  const type = async () => {
    for await (const { bytes, message } of stream) {
      if (bytes) await session.write(bytes);
      else if (message.type === "resize") session.resize(message.size);
      else session.resetModes();
    }
  };
  await Promise.race([session.ended, type(), whenAborted(stream.signal)]);
}

/** The server checks the input, against the same contract. */
function allow<Table extends object>(table: Table, name: string): asserts name is keyof Table & string {
  if (!Object.hasOwn(table, name) || WITHHELD.includes(name)) {
    throw new VibexError("method_unknown", `A window cannot use ${JSON.stringify(name)}.`);
  }
}
