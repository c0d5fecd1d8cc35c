import { execa } from "execa";

/**
 * Since 8.5, ssh puts `(user@host) ` before a host's own prompt. With an older one, a host can pass its prompt off as
 * ssh's, or begin it with a dash.
 */
export async function sshPrefixesPrompts(): Promise<boolean> {
  const { stderr } = await execa("ssh", ["-V"], { reject: false, stdin: "ignore" });
  const [, major = 0, minor = 0] = /OpenSSH_\D*(\d+)\.(\d+)/.exec(stderr) ?? [];
  return Number(major) * 100 + Number(minor) >= 805;
}
