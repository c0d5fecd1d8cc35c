import type { upkeepArea } from "#protocol/contract/upkeep.ts";
import type { Feature, ServerContext } from "../../core/context.ts";

export function upkeepFeature({ devices, audit, layout }: ServerContext): Feature<typeof upkeepArea> {
  return {
    collections: {},
    handlers: {
      "device.list": (_input, { device }) => devices.list(device),
      "device.pair": ({ permission }) => devices.issueCode(permission),
      "device.revoke": ({ device: reference }, { device }) => devices.revoke(reference, device),
      "audit.list": ({ device: reference, ...page }, { device }) =>
        audit.list({ ...page, deviceId: reference && devices.find(reference, device).id }),
      "backup.read": async (_input, stream) => (await import("./send-backup.ts")).sendBackup(layout, stream),
    },
  };
}
