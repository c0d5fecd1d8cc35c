import { forwardSignInPort, type SignInView, signIn } from "#client/agents/sign-in.ts";
import type { Runtime } from "#client/runtime.ts";
import { printable } from "#node-common/printable.ts";
import { forwardPort } from "#orchestrator/transfer/forward.ts";
import { callbackPort } from "#protocol/agents/sign-in-link.ts";
import type { AgentDetails, AgentSession } from "#protocol/contract/agents.ts";
import { VibexError } from "#protocol/errors.ts";
import type { Cli } from "../cli.ts";
import { runShell } from "../shell/run-shell.ts";
import { askUser } from "./ask-user.ts";

export interface SignInRequest {
  readonly target: string;
  readonly agent: string;
  readonly method?: string;
  /** Whether to open links in the browser, and not only print them. */
  readonly open: boolean;
}

/** `vibex agent login`: asks its questions on this terminal, and opens links in this machine's browser. */
export function signInFromTerminal(cli: Cli, runtime: Runtime, request: SignInRequest): Promise<AgentSession> {
  const { target } = request;
  const { isThisMachine } = cli.target(target).provider;
  const forwarded = new Set<number>();
  let mayForwardForTerminal = false;

  const view: SignInView = {
    chooseMethod: (methods) => request.method ?? chooseMethod(cli, methods),
    async showLink(link, source) {
      cli.note(`The agent's link: ${link}`);
      const port = callbackPort(link);
      if (port && !isThisMachine && !forwarded.has(port)) {
        const question = `The link leads back to port ${port} on ${target}. Forward that port during the sign-in?`;
        if (source === "terminal" ? mayForwardForTerminal : await askYesOrNo(cli, question)) await forward(port);
      }
      // Open only links that are surely for signing in. Others may lead to the agent's manual or its terms.
      if (request.open && (port || source === "question")) await openInBrowser(cli, link);
    },
    async answer(question, { showLink, signal }) {
      cli.note(question.text);
      if (question.url) await showLink(question.url);
      const next = "Run the command in a terminal.";
      const noTerminalError = new VibexError("answer_needed", "The agent asks a question.", { next });
      return question.url ? { approve: true } : askUser(question, { cli, noTerminalError, signal });
    },
    // Ask now, because the agent's own program is about to take over the whole terminal.
    async beforeTerminal() {
      const question = `The sign-in may need a port on ${target}. Forward that port meanwhile?`;
      mayForwardForTerminal = !isThisMachine && (await askYesOrNo(cli, question));
    },
    async showTerminal({ id }) {
      await runShell(cli, runtime, { target, terminal: id });
      // The agent decides whether the sign-in worked, not the program's exit code.
      process.exitCode = undefined;
    },
  };
  return signIn(runtime, request.agent, view);

  async function forward(port: number): Promise<void> {
    cli.resources.use(await forwardSignInPort(port, (ports) => forwardPort(runtime, ports)));
    forwarded.add(port);
    cli.note(`Port ${port} is forwarded until the sign-in ends.`);
  }
}

async function chooseMethod(cli: Cli, methods: AgentDetails["signInMethods"]): Promise<string> {
  const [first] = methods;
  if (!first) {
    throw new VibexError("agent_unsupported", "The agent offers no way to sign in.", {
      next: "Sign in with its own command in `vibex shell`, and then run `vibex agent resume`.",
    });
  }
  if (methods.length === 1) return first.id;
  const detail = methods.map(({ id, name }) => `${id}  ${name}`).join("\n");
  const noTerminalError = new VibexError("answer_needed", "The agent has several ways to sign in.", {
    detail,
    next: "Name one with --method.",
  });
  const options = methods.map(({ id, name }) => ({ value: id, label: printable(name) }));
  return cli.questions.run(noTerminalError, (clack, streams) =>
    clack.select({ ...streams, message: "Sign in with", options }),
  );
}

/**
 * Asks a yes-or-no question. A no does not fail the sign-in, as most agents can also take a code that the user pastes.
 */
async function askYesOrNo({ options, questions }: Cli, message: string): Promise<boolean> {
  const noTerminalError = new VibexError("answer_needed", message, {
    next: "Add --yes to confirm, or run it in a terminal.",
  });
  return options.yes ?? questions.run(noTerminalError, (clack, streams) => clack.confirm({ ...streams, message }));
}

async function openInBrowser(cli: Cli, link: string): Promise<void> {
  const { default: open } = await import("open");
  await open(link).catch(() => cli.note("Open it in a browser."));
}
