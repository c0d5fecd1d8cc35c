import type { Command } from "@commander-js/extra-typings";
import { readTimeline } from "#client/agents/read-timeline.ts";
import type { TimelineItem } from "#protocol/agents/items.ts";
import { VibexError } from "#protocol/errors.ts";
import type { Cli } from "../cli.ts";
import { collect, wholeNumber } from "../format.ts";
import { collectPairs } from "./arguments.ts";
import { aboutSession } from "./session-commands.ts";

const WAIT = ["--wait", "do not ask here: wait for another device to answer"] as const;
const REQUEST = [
  "--request <number>",
  "which request, where several wait",
  wholeNumber(1, Number.MAX_SAFE_INTEGER),
] as const;

interface AnswerOptions {
  readonly approve: boolean;
  readonly request?: number;
  readonly option?: string;
  readonly value?: Record<string, string>;
}

export function addTurnCommands(agent: Command, cli: Cli): void {
  aboutSession(agent, "prompt", "send a prompt, stream its turn and ask for approvals; Ctrl-C leaves it running")
    .argument("<text>", "the prompt, or - to read it from stdin")
    .option("--detach", "send or queue it, and return")
    .option(...WAIT)
    .option("--file <path>", "refer to a file of the workspace", collect)
    .option("--image <file>", "attach an image of this machine", collect)
    .action(async (target, session, given, { detach, wait, file = [], image = [] }) => {
      const { readImage, readPromptText } = await import("./prompt-content.ts");
      const [text, images] = await Promise.all([readPromptText(given), Promise.all(image.map(readImage))]);
      const runtime = cli.connect(target);
      const files = await Promise.all(file.map((path) => cli.hostPath(target, path)));
      const sent = await runtime.call("agent.prompt", { agent: session, text, files, images });
      if (detach) return cli.print(sent, `Sent. \`vibex agent attach ${target} ${sent.agent}\` shows the turn.`);
      const { watchTurn } = await import("./watch-turn.ts");
      await watchTurn(cli, runtime, { target, wait, ...sent });
    });

  aboutSession(agent, "attach", "show the end of the timeline, then stream the turn that runs and ask for approvals")
    .option(...WAIT)
    .action(async (target, reference, { wait }) => {
      const runtime = cli.connect(target);
      const [{ session, details }, { watchTurn }] = await Promise.all([
        runtime.call("agent.get", { agent: reference }),
        import("./watch-turn.ts"),
      ]);
      const prompt = details.queue.at(-1)?.prompt ?? details.turn;
      if (prompt) return watchTurn(cli, runtime, { target, wait, agent: session.id, prompt });
      const { items } = await runtime.call("agent.timeline", { agent: session.id });
      cli.print({ agent: session.id, prompt: null, reason: null, items }, await formatTimeline(items));
      cli.note(`No turn is running: ${session.name} is ${session.state}.`);
    });

  aboutSession(agent, "log", "print the timeline as text")
    .option("--last <items>", "only this many items from its end", wholeNumber(1, Number.MAX_SAFE_INTEGER))
    .action(async (target, session, { last }) => {
      const items = await readTimeline(cli.connect(target), session, last);
      cli.print(items, cli.options.json ? "" : await formatTimeline(items));
    });

  aboutSession(agent, "approve", "approve the request that waits, or answer the question")
    .option(...REQUEST)
    .option("--option <id>", "which of the agent's ways to approve")
    .option("--value <field=value>", "a field of the question", collectPairs)
    .action((target, session, options) => answer(target, session, { ...options, approve: true }));

  aboutSession(agent, "reject", "reject the request that waits")
    .option(...REQUEST)
    .action((target, session, options) => answer(target, session, { ...options, approve: false }));

  aboutSession(agent, "cancel", "stop the turn and empty the queue")
    .option("--prompt <id>", "stop or take back only this prompt")
    .action(async (target, session, { prompt }) => {
      cli.print(await cli.connect(target).call("agent.cancel", { agent: session, prompt }), `Told ${session} to stop.`);
    });

  async function answer(
    target: string,
    reference: string,
    { approve, request: wanted, option, value = {} }: AnswerOptions,
  ): Promise<void> {
    const runtime = cli.connect(target);
    const { id, name, state, requests } = (await runtime.call("agent.get", { agent: reference })).session;
    if (wanted === undefined && requests.length > 1) {
      const detail = requests.map((waiting) => `${waiting.id}  ${waiting.title}`).join("\n");
      throw new VibexError("invalid_input", `${requests.length} requests wait.`, {
        detail,
        next: "Name one with --request.",
      });
    }
    const request = wanted ?? requests[0]?.id;
    if (request === undefined) throw new VibexError("request_answered", `No request waits: ${name} is ${state}.`);
    const values = Object.keys(value).length > 0 ? await typedValues() : {};
    await runtime.call("agent.answer", { agent: id, request, approve, option, values });
    const title = requests.find((waiting) => waiting.id === request)?.title ?? request;
    cli.print({ agent: id, request, approved: approve }, `${approve ? "Approved" : "Rejected"}: ${title}`);

    async function typedValues() {
      const { parseValue } = await import("./ask-user.ts");
      const body = (await runtime.call("agent.timeline", { agent: id, before: (request ?? 0) + 1 })).items.at(-1)?.body;
      const fields = body?.kind === "question" ? body.fields : [];
      return Object.fromEntries(
        Object.entries(value).map(([field, text]) => [
          field,
          parseValue(fields.find((known) => known.name === field)?.type, text),
        ]),
      );
    }
  }
}

async function formatTimeline(items: readonly TimelineItem[]): Promise<string> {
  const { inReadingOrder, TimelineText } = await import("./timeline-text.ts");
  const text = new TimelineText();
  return inReadingOrder(items)
    .map((item) => text.of(item))
    .join("")
    .trimEnd();
}
