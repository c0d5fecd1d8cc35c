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

export interface Following<Name extends AttachmentName<RemoteApi>, Result> extends AttachOptions {
  readonly signal?: AbortSignal;
  /** Called again for each attachment, so that it can say where to resume. */
  readonly input: () => AttachInputOf<RemoteApi, Name>;
  /** Uses one attachment. Its result or error is that of `follow`, except that a lost connection leads to a retry. */
  readonly use: (stream: CallerStream<RemoteApi, Name>) => Promise<Result>;
}

/**
 * All that a model needs of a host. `Runtime` provides it on a connection of its own, and a window of the app provides
 * it through the bridge.
 */
export interface Remote {
  /** False once it is known that this device may not type or change anything. */
  readonly mayControl: boolean;
  /** Calls a method exactly once, even if the connection drops meanwhile. */
  call<Name extends MethodName<RemoteApi>>(
    method: Name,
    input: InputOf<RemoteApi, Name>,
    options?: Pick<CallOptions, "signal" | "onProgress">,
  ): Promise<OutputOf<RemoteApi, Name>>;
  /** Attaches, and attaches again after every drop. Rejects with `cancelled` when the signal is aborted. */
  follow<Name extends AttachmentName<RemoteApi>, Result>(
    name: Name,
    following: Following<Name, Result>,
  ): Promise<Result>;
}
