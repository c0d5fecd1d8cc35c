/** How long a child has to act on a Ctrl-C that the terminal has probably sent it already. */
const KEYBOARD_GRACE_MS = 1000;

/**
 * Becomes another Node: truly where `execve` is to be had, and otherwise as a parent that passes on stdio, signals
 * and the way the child ended.
 * @param {string} node
 * @param {string[]} args
 */
function handOver(node, args) {
  const isWindows = process.platform === "win32";
  // It warns that it is experimental only on the next tick, which never comes.
  if (!isWindows) process.execve?.(node, [node, ...args], process.env);

  /** @param {NodeJS.Signals} signal */
  const forward = (signal) => {
    // The console tells both processes, and there `kill` would end the child without letting it tidy up.
    if (isWindows) return;
    const mayBeTyped =
      (signal === "SIGINT" || signal === "SIGQUIT") && [0, 1, 2].some((fd) => require("node:tty").isatty(fd));
    if (mayBeTyped) setTimeout(() => child.kill(signal), KEYBOARD_GRACE_MS).unref();
    else child.kill(signal);
  };
  const signals = ["SIGINT", "SIGHUP", ...(isWindows ? ["SIGBREAK"] : ["SIGTERM", "SIGQUIT", "SIGUSR2"])];
  // First, or a signal that came in between would end this process and leave the child.
  for (const signal of signals) process.on(signal, forward);
  const child = require("node:child_process").spawn(node, args, { stdio: "inherit" });
  child.on("exit", (code, signal) => {
    if (!signal) process.exit(code);
    for (const name of signals) process.off(name, forward);
    process.kill(process.pid, signal);
    // Reached for a signal that Node ignores, such as SIGPIPE.
    process.exitCode = 128 + require("node:os").constants.signals[signal];
  });
}

module.exports = { handOver };
