import type { Runtime } from "#client/runtime.ts";
import type { RemoteApi } from "#protocol/contract.ts";
import type { InputOf, MethodName, OutputOf } from "#protocol/wire/api.ts";
import type { Cli } from "./cli.ts";

/** Makes a call that may take long. Shows its progress, and cancels it on the host when the user presses Ctrl-C. */
export function callWithProgress<Name extends MethodName<RemoteApi>>(
  cli: Cli,
  runtime: Runtime,
  method: Name,
  input: InputOf<RemoteApi, Name>,
): Promise<OutputOf<RemoteApi, Name>> {
  return runtime.call(method, input, {
    signal: cli.signal,
    onProgress: ({ label, fraction }) =>
      cli.status.show(fraction === undefined ? label : `${label} ${Math.round(fraction * 100)}%`),
  });
}
