import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { userEnvironment } from "./user-environment.ts";

const LOGINCTL_MS = 3_000;

export interface LogoutPolicy {
  /** Whether a daemon is more likely to survive a logout in its own systemd scope than in the login's scope. */
  readonly useScope: boolean;
  /** Set where the host ends the account's processes at its last logout, wherever they are. */
  readonly warning?: string;
}

let policy: Promise<LogoutPolicy> | undefined;

/** What systemd-logind does to this account's processes when it logs out. */
export function logoutPolicy(): Promise<LogoutPolicy> {
  policy ??= readPolicy();
  return policy;
}

async function readPolicy(): Promise<LogoutPolicy> {
  // pam_systemd sets this. Without it, logind does not know of the login.
  if (!process.env.XDG_RUNTIME_DIR) return { useScope: false };
  const uid = process.getuid?.() ?? 0;
  const [user, logind] = await Promise.all([
    loginctl("show-user", String(uid), "--property=Linger"),
    loginctl("show-session", "--property=KillUserProcesses"),
  ]);
  if (user.includes("Linger=yes")) return { useScope: true };
  // Without lingering, the user's systemd stops after the last session and takes its scopes along, whereas a process
  // left in the login's scope keeps that session open. So where nothing is killed, staying there is safer.
  if (!logind.includes("KillUserProcesses=yes") || uid === 0) return { useScope: false };
  return {
    useScope: true,
    warning:
      "This host ends your processes at your last logout (KillUserProcesses=yes), so terminals will not outlive the connection. Run `loginctl enable-linger` on the host to keep them.",
  };
}

async function loginctl(...args: string[]): Promise<string> {
  try {
    return (await promisify(execFile)("loginctl", args, { env: userEnvironment(), timeout: LOGINCTL_MS })).stdout;
  } catch {
    return "";
  }
}
