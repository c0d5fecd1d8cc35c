import { setTimeout as sleep } from "node:timers/promises";
import type { Runtime } from "#client/runtime.ts";
import { printable } from "#node-common/printable.ts";
import { forwardPort } from "#orchestrator/transfer/forward.ts";
import { callbackPort, findLinks } from "#protocol/agents/sign-in-link.ts";
import type { AgentDetails, AgentSession } from "#protocol/contract/agents.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { messagesOf } from "#protocol/wire/stream.ts";
import type { Cli } from "../cli.ts";
import { runShell } from "../shell/run-shell.ts";
import { askUser } from "./ask-user.ts";

const SCREEN_POLL_MS = 250;
/** An agent that shows link after link must not open tab after tab. */
const MAX_LINKS = 5;

export interface SignInRequest {
  readonly target: string;
  readonly agent: string;
  readonly method?: string;
  readonly open: boolean;
}

type Visit = (link: string, isCertain?: boolean) => Promise<void>;

/** The agent runs on the host and the browser here, so links are opened here and their way back is forwarded. */
export async function signIn(cli: Cli, runtime: Runtime, request: SignInRequest): Promise<AgentSession> {
  const { id: agent, pid } = (await runtime.call("agent.get", { agent: request.agent })).session;
  const started = pid === null ? await runtime.call("agent.resume", { agent }) : undefined;
  if (started?.pid === null) return started;
  const method = request.method ?? (await chooseMethod(cli, (await runtime.call("agent.get", { agent })).details));
  const { target } = request;
  const visit = linkVisitor(cli, runtime, request, (port) =>
    agrees(cli, `The link leads back to port ${port} on ${target}. Forward that port during the sign-in?`),
  );

  const { terminal } = await beside(
    (signal) => watchAgent(cli, runtime, { agent, visit, signal }),
    (signal) => runtime.call("agent.signIn", { agent, method }, { signal }),
  );
  if (!terminal) return (await runtime.call("agent.get", { agent })).session;
  try {
    // Once the agent has the screen, there is no room for a question.
    const mayForward =
      target !== "local" &&
      (await agrees(cli, `The sign-in may need a port on ${target}. Forward that port meanwhile?`));
    await beside(
      (signal) =>
        watchScreen(
          runtime,
          terminal.id,
          linkVisitor(cli, runtime, request, async () => mayForward),
          signal,
        ),
      () => runShell(cli, runtime, { target, terminal: terminal.id }),
    );
  } finally {
    await runtime.call("terminal.close", { terminal: terminal.id });
  }
  // Whether it worked is for the agent to say.
  process.exitCode = undefined;
  return runtime.call("agent.resume", { agent });
}

async function chooseMethod(cli: Cli, { signInMethods: methods }: AgentDetails): Promise<string> {
  const [first] = methods;
  if (!first) {
    throw new VibexError("agent_unsupported", "The agent offers no way to sign in.", {
      next: "Sign in with its own command in `vibex shell`, and then run `vibex agent resume`.",
    });
  }
  if (methods.length === 1) return first.id;
  const detail = methods.map(({ id, name }) => `${id}  ${name}`).join("\n");
  const unasked = new VibexError("answer_needed", "The agent has several ways to sign in.", {
    detail,
    next: "Name one with --method.",
  });
  const options = methods.map(({ id, name }) => ({ value: id, label: printable(name) }));
  return cli.questions.run(unasked, (clack, streams) => clack.select({ ...streams, message: "Sign in with", options }));
}

/** A no is no failure: most agents can also take a code that the user pastes. */
async function agrees({ options, questions }: Cli, message: string): Promise<boolean> {
  const unasked = new VibexError("answer_needed", message, { next: "Add --yes to confirm, or run it in a terminal." });
  return options.yes ?? questions.run(unasked, (clack, streams) => clack.confirm({ ...streams, message }));
}

/** Runs `watch` for as long as `task` takes. If either fails, both stop. */
async function beside<Result>(
  watch: (signal: AbortSignal) => Promise<void>,
  task: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const stop = new AbortController();
  try {
    const result = task(stop.signal);
    return await Promise.race([result, watch(stop.signal).then(() => result)]);
  } finally {
    stop.abort();
  }
}

function watchAgent(
  cli: Cli,
  runtime: Runtime,
  { agent, visit, signal }: { agent: string; visit: Visit; signal: AbortSignal },
): Promise<void> {
  let after: number | undefined;
  const unasked = new VibexError("answer_needed", "The agent asks a question.", {
    next: "Run the command in a terminal.",
  });
  return runtime.follow("agent.follow", {
    signal,
    input: () => ({ agent, after }),
    async use(stream) {
      for await (const message of messagesOf(stream)) {
        if (message.type === "details") for (const link of message.details.signInLinks) await visit(link);
        if (message.type === "page") after = message.page.sequence;
        for (const event of message.type === "page"
          ? message.page.items
          : message.type === "events"
            ? message.events
            : []) {
          if (message.type === "events") after = event.sequence;
          if (!("body" in event) || event.body.kind !== "question" || event.body.answer) continue;
          cli.note(event.body.text);
          if (event.body.url) await visit(event.body.url, true);
          const answer = event.body.url ? { approve: true } : await askUser(event.body, { cli, unasked, signal });
          await runtime.call("agent.answer", { agent, request: event.id, ...answer }).catch((error: unknown) => {
            if (!hasCode(error, "request_answered")) throw error;
          });
        }
      }
    },
  });
}

async function watchScreen(runtime: Runtime, terminal: string, visit: Visit, signal: AbortSignal): Promise<void> {
  for (let before: string[] = []; ; await sleep(SCREEN_POLL_MS, undefined, { signal })) {
    const links = findLinks((await runtime.call("terminal.read", { terminal }, { signal })).text);
    // One that was not there a moment ago may be only half drawn.
    for (const link of links) if (before.includes(link) && callbackPort(link)) await visit(link);
    before = links;
  }
}

function linkVisitor(
  cli: Cli,
  runtime: Runtime,
  { target, open }: SignInRequest,
  mayForward: (port: number) => Promise<boolean>,
): Visit {
  const seen = new Set<string>();
  const forwarded = new Set<number>();
  return async (link, isCertain = false) => {
    if (seen.has(link) || seen.size >= MAX_LINKS) return;
    seen.add(link);
    cli.note(`The agent's link: ${link}`);
    const port = callbackPort(link);
    if (port && target !== "local" && !forwarded.has(port) && (await mayForward(port))) {
      const forward = await forwardPort(runtime, { port, localPort: port }).catch((error: unknown) => {
        if (!hasCode(error, "port_in_use")) throw error;
        throw new VibexError("port_in_use", `The sign-in needs port ${port} of this machine, which is in use.`, {
          next: "End what listens there, or sign in another way with --method.",
        });
      });
      cli.resources.use(forward);
      forwarded.add(port);
      cli.note(`Port ${port} is forwarded until the sign-in ends.`);
    }
    // Any other link may be to the agent's manual or its terms.
    if (open && (port || isCertain))
      await (await import("open")).default(link).catch(() => cli.note("Open it in a browser."));
  };
}
