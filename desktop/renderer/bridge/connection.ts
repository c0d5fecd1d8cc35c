import type { BridgeApi } from "#desktop/bridge/contract.ts";
import { VibexError } from "#protocol/errors.ts";
import { Caller } from "#protocol/wire/caller.ts";
import { openTransport } from "./transport.ts";

let caller: Caller<BridgeApi> | undefined;

export async function openBridge(): Promise<void> {
  caller = new Caller(await openTransport());
}

/** The window's only connection to the host process. */
export function bridge(): Caller<BridgeApi> {
  if (!caller) throw new VibexError("ui_stopped");
  return caller;
}
