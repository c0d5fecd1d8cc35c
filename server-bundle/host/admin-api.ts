import type { PairingOffer, ServerStatus } from "#protocol/contract/runtime.ts";
import type { Permission } from "#protocol/session/permission.ts";
import type { Caller } from "#protocol/wire/caller.ts";
import type { Layout } from "./layout.ts";
import { callerAt } from "./private-socket.ts";

/**
 * What the `vibex-server` commands ask of a running server. That may be of any other version, so never change or remove
 * anything here.
 */
export interface AdminApi {
  readonly methods: {
    status: { input: object; output: ServerStatus };
    pairingCode: { input: { permission: Permission }; output: PairingOffer };
    /**
     * With `endWork`, ends the keeper and all that it holds, and tells clients not to come back. Without, the keeper
     * stays and clients reconnect to the next server. The connection closes when the server's process is gone.
     */
    stop: { input: { endWork: boolean }; output: object };
  };
  readonly attachments: Record<never, never>;
}

export function connectAdmin(layout: Layout): Promise<Caller<AdminApi> | undefined> {
  return callerAt<AdminApi>(layout.adminSocket);
}
