import type { ErrorTable } from "./kind.ts";

export const upkeepErrors = {
  device_not_found: {
    meaning: "No paired device has that name or id.",
    next: "See `vibex device list`.",
  },
  device_ambiguous: {
    meaning: "Several devices have that name.",
    next: "Use the id that `vibex device list` shows.",
  },
  device_changed: {
    meaning: "This device has paired again at another level, so its connections were closed.",
    next: "Connect again.",
    retryable: true,
  },
} satisfies ErrorTable;
