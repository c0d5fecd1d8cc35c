import type { ErrorTable } from "./kind.ts";

export const bundleErrors = {
  bundle_invalid: {
    meaning: "A bundle folder is incomplete or damaged.",
    next: "Make it again with `npm run bundle`.",
  },
} satisfies ErrorTable;
