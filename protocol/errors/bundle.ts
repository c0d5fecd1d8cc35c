import type { ErrorTable } from "./kind.ts";

export const bundleErrors = {
  bundle_invalid: {
    meaning: "A bundle folder is incomplete or damaged.",
    next: "Make it again with `npm run bundle`.",
  },
  pack_failed: {
    meaning: "The server's layers could not be packed on this machine.",
    next: "Check that the cache folder is writable and has 500 MB free, or set VIBEX_CACHE to one that is.",
  },
  download_failed: {
    meaning: "This machine could not download a part of the server for the host's platform.",
    next: "Check this machine's connection. HTTPS_PROXY, NODEJS_ORG_MIRROR and VIBEX_DEBIAN_MIRROR are honoured.",
  },
  download_corrupt: {
    meaning: "A downloaded part of the server failed its check, and was not used.",
    next: "Try again. If it recurs, a proxy or mirror is serving something else: change or unset it.",
  },
} satisfies ErrorTable;
