export type Language = "en" | "de" | "zh";

/** The Windows machine that the stand-in plays. It reads this afresh on every call. */
export interface Settings {
  /** The first is the default. One with no container can be listed but not run. */
  distros: { name: string; container?: string; user?: string; version?: 1 | 2 }[];
  language: Language;
  /** Ignores WSL_UTF8, translates the list's header and states, and gives no identifier for a wrong name. */
  old?: boolean;
  /** The last part of the error path with which starting any distro fails. */
  startError?: string;
  /** Which calls never end. */
  hang?: "all" | "commands";
  /** Plays the placeholder that Windows ships until WSL is installed, which waits for a key. */
  notInstalled?: boolean;
  dockerHost: string;
}
