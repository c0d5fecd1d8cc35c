import type { ErrorTable } from "./kind.ts";

export const workspaceErrors = {
  workspace_not_found: {
    meaning: "No workspace has that name or id.",
    next: "See `vibex workspace list`.",
  },
} satisfies ErrorTable;
