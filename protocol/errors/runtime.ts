import type { ErrorTable } from "./kind.ts";

export const runtimeErrors = {
  internal: {
    meaning: "Something failed that should not have.",
    next: "Run `vibex doctor --bundle` for this host and attach the report to a bug report.",
  },
  cancelled: { meaning: "The operation was cancelled.", next: "Run it again if you still want it." },
  answer_needed: {
    meaning: "A question needs an answer, and there is no terminal to ask on.",
    next: "Run the command in a terminal.",
  },
  invalid_input: { meaning: "A value is missing or not of the right form.", next: "Correct it and try again." },
  disk_full: {
    meaning: "A disk or a quota is full.",
    next: "Free some space and try again. Nothing was overwritten.",
  },
} satisfies ErrorTable;
