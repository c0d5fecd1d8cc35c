/**
 * What runs in the process that ssh starts to ask a question. Its source text is written to a file, so it may use
 * nothing from outside its own body.
 */
export async function askpassProgram(port: number, token: string): Promise<void> {
  // Where the question stands in the place of a script, Node has turned `process.argv[1]` into a path.
  const { commandLine } = (process.report.getReport() as { header: { commandLine: string[] } }).header;
  // NODE_OPTIONS also brings this into a ProxyCommand that happens to run on Node.
  if (commandLine.length > 2 && process.argv[1]?.endsWith("askpass.mjs") !== true) return;

  let answer: unknown;
  try {
    const socket = process.getBuiltinModule("node:net").connect(port, "127.0.0.1");
    socket.write(`${JSON.stringify([token, commandLine.at(-1), process.env.SSH_ASKPASS_PROMPT ?? ""])}\n`);
    answer = await process.getBuiltinModule("node:stream/consumers").json(socket);
    process.getBuiltinModule("node:fs").writeSync(1, `${String(answer)}\n`);
  } finally {
    // Node must never go on to run the question.
    process.exit(answer === undefined ? 1 : 0);
  }
}
