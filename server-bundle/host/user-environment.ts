/** Under this prefix the launch script keeps what the user had set and our Node must not see. */
const SET_ASIDE = "VIBEX_USER_";
/** Added by the launch script, by the shells on the way to it, and by systemd-run. */
const NOT_THE_LOGINS = new Set([
  "VIBEX_VERSION_DIR",
  "VIBEX_STATE_DIR",
  "VIBEX_RUN_DIR",
  "MALLOC_ARENA_MAX",
  // Marks what an agent started, all of which ends with it. A server that its `vibex` command started must not.
  "VIBEX_AGENT",
  "INVOCATION_ID",
  "SHLVL",
  "PWD",
  "OLDPWD",
  "_",
]);

/** The environment that the login had, with nothing of ours. */
export function userEnvironment(environment = process.env): Record<string, string> {
  const user: Record<string, string> = {};
  for (const [name, value] of Object.entries(environment)) {
    if (value === undefined || NOT_THE_LOGINS.has(name)) continue;
    user[name.startsWith(SET_ASIDE) ? name.slice(SET_ASIDE.length) : name] = value;
  }
  return user;
}
