import type { BodyOf } from "#protocol/agents/items.ts";
import { callbackPort, findLinks } from "#protocol/agents/sign-in-link.ts";
import type { AgentDetails, AgentSession } from "#protocol/contract/agents.ts";
import type { Terminal } from "#protocol/contract/terminals.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { sleep } from "../async/sleep.ts";
import type { Remote } from "../remote.ts";
import { Conversation } from "./conversation.ts";

const SCREEN_POLL_MS = 250;
/** Limits how many browser tabs an agent can cause to be opened. */
export const MAX_SIGN_IN_LINKS = 5;

/** Where the agent showed a link. Only one that it sent as a question is certain to be for signing in. */
export type LinkSource = "output" | "question" | "terminal";

/** The parts of a sign-in that each view does in its own way. */
export interface SignInView {
  chooseMethod(methods: AgentDetails["signInMethods"]): string | Promise<string>;
  /** Called once for each link. */
  showLink(link: string, source: LinkSource): void | Promise<void>;
  /**
   * Answers a question from the agent. A view that shows the timeline leaves this out, as the user can answer there.
   */
  readonly answer?: (
    question: BodyOf<"question">,
    tools: { showLink: (link: string) => Promise<void>; signal: AbortSignal },
  ) => Promise<{ approve: boolean }>;
  /** Runs before the terminal's links are looked for. */
  readonly beforeTerminal?: () => Promise<void>;
  /** Resolves once the terminal's program has ended, or the user has left it. */
  showTerminal(terminal: Terminal): Promise<void>;
  /** Set if the view keeps showing the terminal of a failed sign-in, so that the user can read why it failed. */
  readonly keepsFailedTerminal?: boolean;
}

/** Signs an agent in by one of its own methods, and returns the session as it is afterwards. */
export async function signIn(
  remote: Remote,
  reference: string,
  view: SignInView,
  signal?: AbortSignal,
): Promise<AgentSession> {
  const { id: agent, pid } = (await remote.call("agent.get", { agent: reference })).session;
  const started = pid === null ? await remote.call("agent.resume", { agent }) : undefined;
  if (started?.pid === null) return started;
  const method = await view.chooseMethod((await remote.call("agent.get", { agent })).details.signInMethods);
  const seen = new Set<string>();
  const showLink = async (link: string, source: LinkSource): Promise<void> => {
    if (seen.has(link) || seen.size >= MAX_SIGN_IN_LINKS) return;
    seen.add(link);
    await view.showLink(link, source);
  };
  const once = { ...view, showLink };

  const { terminal } = await whileWatching(
    (stop) => watchAgent(remote, agent, once, stop),
    (stop) =>
      remote.call("agent.signIn", { agent, method }, { signal: signal ? AbortSignal.any([stop, signal]) : stop }),
  );
  if (!terminal) return (await remote.call("agent.get", { agent })).session;
  return signInOnTerminal(remote, agent, terminal, once);
}

/**
 * Forwards the port that a sign-in link leads back to. The agent runs on the host and the browser runs here, so the
 * port must have the same number at both ends.
 */
export async function forwardSignInPort<Forward>(
  port: number,
  forward: (ports: { port: number; localPort: number }) => Promise<Forward>,
): Promise<Forward> {
  try {
    return await forward({ port, localPort: port });
  } catch (error) {
    if (!hasCode(error, "port_in_use")) throw error;
    const message = `The sign-in needs port ${port} of this machine, which is in use.`;
    throw new VibexError("port_in_use", message, { remedy: { id: "free_sign_in_port" } });
  }
}

async function signInOnTerminal(
  remote: Remote,
  agent: string,
  terminal: Terminal,
  view: SignInView,
): Promise<AgentSession> {
  let session: AgentSession | undefined;
  try {
    await view.beforeTerminal?.();
    await whileWatching(
      (stop) => watchScreen(remote, terminal.id, view, stop),
      () => view.showTerminal(terminal),
    );
    // Resume the agent, because only a new process can tell whether the sign-in worked.
    session = await remote.call("agent.resume", { agent });
    return session;
  } finally {
    const hasFailed = (session?.state ?? "signed-out") === "signed-out";
    if (!hasFailed || !view.keepsFailedTerminal) await closeTerminal(remote, terminal.id);
  }
}

async function closeTerminal(remote: Remote, terminal: string): Promise<void> {
  await remote.call("terminal.close", { terminal }).catch((error: unknown) => {
    if (!hasCode(error, "terminal_not_found")) throw error;
  });
}

/** Runs `watch` for as long as `task` takes. If either fails, both are told to stop. */
async function whileWatching<Result>(
  watch: (stop: AbortSignal) => Promise<void>,
  task: (stop: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const stop = new AbortController();
  try {
    const result = task(stop.signal);
    return await Promise.race([result, watch(stop.signal).then(() => result)]);
  } finally {
    stop.abort();
  }
}

function watchAgent(remote: Remote, agent: string, view: SignInView, signal: AbortSignal): Promise<void> {
  const conversation = new Conversation(remote, agent);
  const showLink = async (link: string): Promise<void> => view.showLink(link, "question");
  return conversation.follow(signal, async ({ events }) => {
    for (const link of conversation.details?.signInLinks ?? []) await view.showLink(link, "output");
    for (const event of events) {
      if (!view.answer || !("body" in event) || event.body.kind !== "question" || event.body.answer) continue;
      const answer = await view.answer(event.body, { showLink, signal });
      await remote.call("agent.answer", { agent, request: event.id, ...answer }).catch((error: unknown) => {
        if (!hasCode(error, "request_answered")) throw error;
      });
    }
  });
}

async function watchScreen(remote: Remote, terminal: string, view: SignInView, signal: AbortSignal): Promise<void> {
  for (let previousLinks: string[] = []; !signal.aborted; await sleep(SCREEN_POLL_MS, signal)) {
    // Ignore a failure. If the terminal or the connection is gone, the view that shows the terminal reports that.
    const screen = await remote.call("terminal.read", { terminal }, { signal }).catch(() => undefined);
    const links = findLinks(screen?.text ?? "");
    // Show a link only once two polls in a row have found it, because a new one may be only half drawn.
    for (const link of links)
      if (previousLinks.includes(link) && callbackPort(link)) await view.showLink(link, "terminal");
    previousLinks = links;
  }
}
