import { join as quoteWords } from "shlex";
import type { Terminal } from "#protocol/contract/terminals.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import type { ConnectionState } from "../../connection/connection.ts";
import type { Runtime } from "../../runtime.ts";
import { TerminalSession } from "../../terminal-session.ts";
import type { Cli } from "../cli.ts";
import { Escapes } from "./escapes.ts";
import { LocalScreen } from "./local-screen.ts";

/** A drop that mends sooner is not mentioned. */
const NOTICE_DELAY_MS = 400;

export interface ShellRequest {
  readonly target: string;
  readonly terminal: string;
  readonly workspace?: string;
}

/** Shows a remote terminal on this one, until it ends or the user detaches. */
export async function runShell(cli: Cli, runtime: Runtime, request: ShellRequest): Promise<void> {
  const { ended, wasAttached } = await attach(cli, runtime, request);
  const inWorkspace = request.workspace ? ["--workspace", request.workspace] : [];
  const command = (...words: string[]): string =>
    `\`${quoteWords(["vibex", ...words, request.target, request.terminal, ...inWorkspace])}\``;
  if (!ended) return cli.note(`\nDetached. ${command("shell")} brings it back.`);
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
  // Keys meant for the lost process must not answer a question.
  if (wasAttached || !process.stdin.isTTY) throw stale;
  await cli.confirm(`${message}\nStart it again in ${ended.cwd}?`).catch(() => Promise.reject(stale));
  await runtime.call("terminal.restart", { terminal: ended.id });
  await runShell(cli, runtime, request);
}

async function attach(
  cli: Cli,
  runtime: Runtime,
  request: ShellRequest,
): Promise<{ ended?: Terminal; wasAttached: boolean }> {
  const { stdin, stdout } = process;
  const { connection } = runtime;
  using resources = new DisposableStack();
  const screen = resources.use(new LocalScreen());
  const escapes = new Escapes();
  let wasAttached = false;
  let noticeTimer: NodeJS.Timeout | undefined;

  const { terminal, workspace } = request;
  const session: TerminalSession = resources.use(
    new TerminalSession(
      runtime,
      { terminal, workspace, create: true, size: screen.size },
      {
        output: (bytes) => screen.write(bytes),
        snapshot: (text) => screen.write(text),
        attached() {
          if (!wasAttached) takeTerminal();
          wasAttached = true;
        },
        resized({ cols, rows }, yours) {
          const isOurs = cols === screen.size?.cols && rows === screen.size.rows;
          if (!yours && !isOurs) screen.showNotice(`sized ${cols}x${rows} by another viewer; type to take over`);
          else screen.hideNotice();
        },
      },
    ),
  );

  const onInput = (input: Buffer): void => {
    const { typed, command } = escapes.scan(input);
    // A large paste waits here, and not in memory.
    const isLarge = typed.length > 1024;
    if (isLarge) stdin.pause();
    void session.write(typed).then(() => isLarge && screen.isTaken && stdin.resume());
    if (connection.state.phase === "reconnecting") connection.reprobe();
    if (command === "reset") session.resetModes();
    // After what was typed before it has had its turn to leave.
    if (command === "detach") setImmediate(() => session[Symbol.dispose]());
  };
  const onResize = (): void => {
    if (screen.size) session.resize(screen.size);
  };
  const showNotice = (text: string): void => {
    screen.showNotice(text);
    session.repaint();
  };
  const onState = ({ phase }: ConnectionState): void => {
    if (phase === "reconnecting") {
      noticeTimer ??= setTimeout(() => showNotice("reconnecting..."), NOTICE_DELAY_MS);
      return;
    }
    // The notice goes when the terminal is back, which says its size first.
    clearTimeout(noticeTimer);
    noticeTimer = undefined;
  };
  function takeTerminal(): void {
    cli.status.clear();
    cli.status.isSuspended = true;
    screen.take();
    stdin.on("data", onInput).resume();
    cli.signal.addEventListener("abort", () => session[Symbol.dispose]());
    cli.questions.holder = {
      // A banner is the same on every login.
      notice: () => {},
      release() {
        releaseTerminal();
        stdout.write("\n");
        session.repaint();
        return { [Symbol.dispose]: takeTerminal };
      },
    };
  }
  function releaseTerminal(): void {
    cli.questions.holder = undefined;
    stdin.off("data", onInput).pause();
    screen[Symbol.dispose]();
  }

  stdout.on("resize", onResize);
  connection.on("state", onState);
  resources.defer(() => {
    clearTimeout(noticeTimer);
    connection.off("state", onState);
    stdout.off("resize", onResize);
    releaseTerminal();
  });
  try {
    const ended = await session.ended;
    return { ended, wasAttached };
  } catch (error) {
    if (wasAttached && hasCode(error, "cancelled")) return { wasAttached };
    if (wasAttached) stdout.write("\r\n");
    throw error;
  }
}
