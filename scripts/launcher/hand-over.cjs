/** How long a child has to act on a Ctrl-C that the terminal has probably sent it already. */
const KEYBOARD_GRACE_MS = 1000;

/**
 * Replaces this process with another Node. Without `execve`, runs it as a child and forwards stdio, signals and its
 * exit status.
 * @param {string} node
 * @param {string[]} args
 */
function handOver(node, args) {
  const isWindows = process.platform === "win32";
  // `execve` warns that it is experimental only on the next tick, by which time this process has been replaced.
  if (!isWindows) process.execve?.(node, [node, ...args], process.env);

  /** @param {NodeJS.Signals} signal */
  const forward = (signal) => {
    // The Windows console signals both processes, and `kill` there would end the child without letting it clean up.
    if (isWindows) return;
    const mayBeFromKeyboard =
      (signal === "SIGINT" || signal === "SIGQUIT") && [0, 1, 2].some((fd) => require("node:tty").isatty(fd));
    if (mayBeFromKeyboard) setTimeout(() => child.kill(signal), KEYBOARD_GRACE_MS).unref();
    else child.kill(signal);
  };
  const signals = ["SIGINT", "SIGHUP", ...(isWindows ? ["SIGBREAK"] : ["SIGTERM", "SIGQUIT", "SIGUSR2"])];
  // Listen before spawning. Otherwise a signal in between would end this process and orphan the child.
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
