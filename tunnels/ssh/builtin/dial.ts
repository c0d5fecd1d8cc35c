import { connect, type Socket } from "node:net";
import type { LoginPlan } from "./plan.ts";

/** How long to wait before trying a host's next address. Node's default of 250 ms is too short for a distant host. */
const NEXT_ADDRESS_AFTER_MS = 2000;

/** Starts the TCP connection. A failure stays in `socket.errored` for whoever takes the socket over. */
export function dial({ settings, hostname, port }: LoginPlan): Socket {
  return connect({
    host: hostname,
    port,
    family: { inet: 4, inet6: 6 }[settings.get("addressfamily") ?? "any"],
    localAddress: settings.get("bindaddress"),
    autoSelectFamilyAttemptTimeout: NEXT_ADDRESS_AFTER_MS,
    noDelay: true,
    keepAlive: settings.isOn("tcpkeepalive"),
  }).on("error", () => {});
}
