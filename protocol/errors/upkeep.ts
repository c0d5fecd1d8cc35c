import type { ErrorTable } from "./kind.ts";

export const upkeepErrors = {
  device_not_found: {
    meaning: "No paired device has that name or id.",
    next: "See `vibex device list`.",
  },
} satisfies ErrorTable;
