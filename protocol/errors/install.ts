import type { ErrorTable } from "./kind.ts";

export const installErrors = {
  not_installed: {
    meaning: "The host has no vibex-server.",
    next: "Run `vibex connect` for this host to install it.",
  },
} satisfies ErrorTable;
