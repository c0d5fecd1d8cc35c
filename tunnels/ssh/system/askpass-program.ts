/**
 * The askpass program, which ssh starts to ask a question. This function's source text is written to a file, so it must
 * not refer to anything outside its own body.
 */
export async function askpassProgram(port: number, token: string): Promise<void> {
  // When Node itself is the askpass program, it takes the question for a script name and resolves `process.argv[1]` to
  // a path. The diagnostic report still has the original command line.
  const { commandLine } = (process.report.getReport() as { header: { commandLine: string[] } }).header;
  // NODE_OPTIONS also loads this file into a ProxyCommand that runs on Node. Do nothing there.
  if (commandLine.length > 2 && process.argv[1]?.endsWith("askpass.mjs") !== true) return;

  let answer: unknown;
  try {
    const socket = process.getBuiltinModule("node:net").connect(port, "127.0.0.1");
    socket.write(`${JSON.stringify([token, commandLine.at(-1), process.env.SSH_ASKPASS_PROMPT ?? ""])}\n`);
    answer = await process.getBuiltinModule("node:stream/consumers").json(socket);
    process.getBuiltinModule("node:fs").writeSync(1, `${String(answer)}\n`);
  } finally {
    // Always exit here, or Node would go on to run the question as a script.
    process.exit(answer === undefined ? 1 : 0);
  }
}
