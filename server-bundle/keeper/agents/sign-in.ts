import { readFile, rm, writeFile } from "node:fs/promises";
import * as z from "zod";
import { findLinks } from "#protocol/agents/sign-in-link.ts";
import type { AgentDetails } from "#protocol/contract/agents.ts";
import { VibexError } from "#protocol/errors.ts";
import type { TerminalSignIn } from "../../keeper-api/agents.ts";
import type { AgentParts } from "./agent-parts.ts";

const MAX_OUTPUT_CHARACTERS = 64_000;
const LINK_POLL_MS = 100;
const OWN_LOGIN = { id: "terminal", name: "Sign in in a terminal", inTerminal: true };

/**
 * The SDK does not validate responses. As in its schema, a method of any type but `terminal` is used through
 * `authenticate`.
 */
const Method = z.object({
  id: z.string(),
  name: z.string(),
  type: z.unknown().optional(),
  args: z.array(z.string()).catch([]),
  env: z.record(z.string(), z.string()).catch({}),
});

/** An agent's ways to sign in, and the links that it wants opened meanwhile. The host has no browser. */
export class SignIn {
  readonly #agent: AgentParts;
  #methods: z.infer<typeof Method>[] = [];
  #attempt: { printed: string; opened: string; readonly stop: AbortController } | undefined;

  constructor(agent: AgentParts) {
    this.#agent = agent;
  }

  get isUnderWay(): boolean {
    return this.#attempt !== undefined;
  }

  offer(methods: unknown): void {
    this.#methods = Array.isArray(methods) ? methods.flatMap((method) => Method.safeParse(method).data ?? []) : [];
  }

  describe(): Pick<AgentDetails, "signInMethods" | "signInLinks"> {
    const { printed = "", opened = "" } = this.#attempt ?? {};
    const offered = this.#methods.map(({ id, name, type }) => ({ id, name, inTerminal: type === "terminal" }));
    return {
      signInMethods: this.#agent.launch.loginArgs ? [OWN_LOGIN, ...offered] : offered,
      // Drop the last word, which may be a URL that has not been printed completely yet.
      signInLinks: [...new Set(findLinks(`${opened}\n${printed}`.replace(/(?<!\S)\S+$/, "")))],
    };
  }

  /** Records what the agent printed, to look for links in it. Returns false if no sign-in is under way. */
  printed(text: string): boolean {
    if (!this.#attempt) return false;
    this.#attempt.printed = (this.#attempt.printed + text).slice(-MAX_OUTPUT_CHARACTERS);
    this.#agent.log.statusChanged();
    return true;
  }

  /** Signs in, or for a method that needs a terminal gives what to run there. */
  async run(methodId: string): Promise<TerminalSignIn | undefined> {
    const { file, args, env, loginArgs } = this.#agent.launch;
    if (loginArgs && methodId === OWN_LOGIN.id) return { command: [file, ...loginArgs], env };
    const method = this.#methods.find(({ id }) => id === methodId);
    if (!method) throw new VibexError("invalid_input", `The agent has no sign-in method ${JSON.stringify(methodId)}.`);
    if (method.type === "terminal") return { command: [file, ...args, ...method.args], env: { ...env, ...method.env } };
    await this.#authenticate(methodId);
    return undefined;
  }

  async #authenticate(methodId: string): Promise<void> {
    const { acp, log, launch } = this.#agent;
    // Abort the previous attempt, which the user may have abandoned.
    this.#attempt?.stop.abort();
    const attempt = { printed: "", opened: "", stop: new AbortController() };
    this.#attempt = attempt;
    const readOpened = async (): Promise<void> => {
      const opened = await readFile(launch.linksFile, "utf8").catch(() => "");
      if (opened !== attempt.opened) log.statusChanged();
      attempt.opened = opened;
    };
    using _poll = setInterval(() => void readOpened(), LINK_POLL_MS);
    try {
      await writeFile(launch.linksFile, "", { mode: 0o600 });
      await acp.request("authenticate", { methodId }, { cancellationSignal: attempt.stop.signal });
    } finally {
      if (this.#attempt === attempt) {
        this.#attempt = undefined;
        log.statusChanged();
        await rm(launch.linksFile, { force: true });
      }
    }
  }
}
