import { CommanderError } from "commander";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { Cli } from "./cli.ts";
import { createProgram } from "./program.ts";

const cli = new Cli();
// Stdout can close early, as in `vibex logs host | head`.
process.stdout.on("error", (error) => cli.leave(hasCode(error, "EPIPE") ? 141 : 1));
try {
  await createProgram(cli).parseAsync();
} catch (thrown) {
  if (!(thrown instanceof CommanderError)) cli.fail(VibexError.from(thrown));
  else if (thrown.code === "commander.help" || thrown.exitCode === 0) process.exitCode = thrown.exitCode;
  else {
    const dashes =
      thrown.code === "commander.unknownOption" ? "Put -- before text or a command that starts with a dash. " : "";
    const next = `${dashes}See \`${cli.usage} --help\`.`;
    cli.fail(new VibexError("invalid_input", thrown.message.replace(/^error: /, ""), { next }), 2);
  }
}
await cli.finish();
