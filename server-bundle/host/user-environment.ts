/** The launch script renames the user's variables that must not affect our Node, by adding this prefix. */
const HIDDEN_PREFIX = "VIBEX_USER_";
/** Added by the launch script, by the shells on the way to it, and by systemd-run. */
const ADDED_BY_LAUNCH = new Set([
  "VIBEX_VERSION_DIR",
  "VIBEX_STATE_DIR",
  "VIBEX_RUN_DIR",
  "MALLOC_ARENA_MAX",
  // Every process with this variable is killed when its agent ends. A server that the agent's `vibex` command started
  // must survive that.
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
    if (value === undefined || ADDED_BY_LAUNCH.has(name)) continue;
    user[name.startsWith(HIDDEN_PREFIX) ? name.slice(HIDDEN_PREFIX.length) : name] = value;
  }
  return user;
}
