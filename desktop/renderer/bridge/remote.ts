import type { RemoteApi } from "#protocol/contract.ts";
import type {
  AttachInputOf,
  AttachmentName,
  AttachOptions,
  CallerStream,
  CallOptions,
  InputOf,
  MethodName,
  OutputOf,
} from "#protocol/wire/api.ts";
import { bridge } from "./connection.ts";

export type RemoteMethod = MethodName<RemoteApi>;
export type RemoteAttachment = AttachmentName<RemoteApi>;

/** Calls a Remote v2 method on a host, exactly once. If the link drops, the call continues when it is back. */
export async function call<Name extends RemoteMethod>(
  host: string,
  name: Name,
  input: InputOf<RemoteApi, Name>,
  options?: Pick<CallOptions, "signal" | "onProgress">,
): Promise<OutputOf<RemoteApi, Name>> {
  return (await bridge().call("remote.call", { host, name, input }, options)) as OutputOf<RemoteApi, Name>;
}

/** Opens a stream on a host. It ends with an error if the link drops: `useAttachment` opens it again. */
export function attach<Name extends RemoteAttachment>(
  host: string,
  name: Name,
  input: AttachInputOf<RemoteApi, Name>,
  options: AttachOptions & { waitsForLink?: boolean } = {},
): CallerStream<RemoteApi, Name> {
  const stream = bridge().attach("remote.attach", { host, name, input, ...options }, options);
  return stream as CallerStream<RemoteApi, Name>;
}
