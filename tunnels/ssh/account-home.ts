import { homedir, userInfo } from "node:os";

/** What ssh means by `~`: the home folder in the account database, whatever HOME says. */
export function accountHome(): string {
  try {
    return userInfo().homedir;
  } catch {
    return homedir();
  }
}
