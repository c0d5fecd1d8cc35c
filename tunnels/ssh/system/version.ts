import { execa } from "execa";
import type { Settings } from "../settings.ts";

/**
 * Since 8.5, ssh puts `(user@host) ` before a host's own prompt. With an older one, a host can pass its prompt off as
 * ssh's, or begin it with a dash.
 */
export async function sshPrefixesPrompts(settings: Settings): Promise<boolean> {
  // This option came with 8.7, so a recent ssh need not be run again.
  if (settings.get("stdinnull") !== undefined) return true;
  const { stderr } = await execa("ssh", ["-V"], { reject: false, stdin: "ignore" });
  const [, major = 0, minor = 0] = /OpenSSH_\D*(\d+)\.(\d+)/.exec(stderr) ?? [];
  return Number(major) * 100 + Number(minor) >= 805;
}
