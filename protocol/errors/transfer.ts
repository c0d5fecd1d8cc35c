import type { ErrorTable } from "./kind.ts";

export const transferErrors = {
  port_in_use: {
    meaning: "Another program listens on that local port.",
    next: "Name another local port, or none to have one chosen.",
  },
} satisfies ErrorTable;
