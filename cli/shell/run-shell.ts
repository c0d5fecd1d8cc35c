import { join as quoteWords } from "shlex";
import type { Runtime } from "#client/runtime.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import type { Cli } from "../cli.ts";
import { Attachment, type ShellRequest } from "./attachment.ts";

/** Shows a remote terminal on this one, until it ends or the user detaches. */
export async function runShell(cli: Cli, runtime: Runtime, request: ShellRequest): Promise<void> {
  const { ended, wasAttached, hasUnsentInput } = await attach(cli, runtime, request);
  const inWorkspace = request.workspace ? ["--workspace", request.workspace] : [];
  const command = (...words: string[]): string =>
    `\`${quoteWords(["vibex", ...words, request.target, request.terminal, ...inWorkspace])}\``;
  const unsent = hasUnsentInput ? " The last of what you typed may not have arrived." : "";
  if (!ended) return cli.note(`\nDetached.${unsent} ${command("shell")} brings it back.`);
  if (ended.state === "exited") {
    process.exitCode = ended.exitCode ?? 0;
    if (ended.command) cli.note(`\n${ended.name} has exited with code ${ended.exitCode}.`);
    return;
  }
  const message = `Terminal ${ended.name} is stale: its process was lost, as happens when the host restarts.`;
  const stale = new VibexError("terminal_stale", message, {
    next: `${command("term", "restart")} starts it again in ${ended.cwd}.`,
  });
  if (wasAttached) cli.note("");
  // Do not ask whether to restart if the user was typing, because those keys could answer the question by accident.
  if (wasAttached || !process.stdin.isTTY) throw stale;
  await cli.confirm(`${message}\nStart it again in ${ended.cwd}?`).catch(() => Promise.reject(stale));
  await runtime.call("terminal.restart", { terminal: ended.id });
  await runShell(cli, runtime, request);
}

/** `ended` is absent when the user has detached. */
async function attach(cli: Cli, runtime: Runtime, request: ShellRequest) {
  using attachment = new Attachment(cli, runtime, request);
  const ended = await attachment.session.ended.catch((error: unknown) => {
    if (attachment.wasAttached && hasCode(error, "cancelled")) return undefined;
    if (attachment.wasAttached) process.stdout.write("\r\n");
    throw error;
  });
  return { ended, wasAttached: attachment.wasAttached, hasUnsentInput: attachment.hasUnsentInput };
}
