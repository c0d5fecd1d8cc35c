import type { ErrorTable } from "./kind.ts";

export const wslErrors = {
  wsl_missing: {
    meaning: "wsl.exe is not on PATH.",
    next: "On Windows, run `wsl --install` in an administrator terminal and restart.",
  },
} satisfies ErrorTable;
