import type { ErrorTable } from "./kind.ts";

export const desktopErrors = {
  ui_link_invalid: {
    meaning: "This page has no session. A link to the app works once, in one browser.",
    next: "Press Enter where `vibex ui` is running for a new link, or run it again.",
  },
  ui_stopped: {
    meaning: "The app's process on this computer has stopped. Work on your hosts carries on.",
    next: "Run `vibex ui` again.",
  },
  ui_load_failed: {
    meaning: "A part of the app could not be loaded.",
    next: "Reload the page. Your terminals and unsaved text are kept.",
  },
  electron_unavailable: {
    meaning: "Electron could not be downloaded or run, so the app has no window of its own.",
    next: "Use `vibex ui`, which is the same app in a browser.",
  },
  host_not_connected: { meaning: "The host is not connected.", next: "Try again once it is back.", retryable: true },
} as const satisfies ErrorTable;
