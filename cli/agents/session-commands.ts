import { Argument, type Command } from "@commander-js/extra-typings";
import type { AgentDetails, AgentSession } from "#protocol/contract/agents.ts";
import { VibexError } from "#protocol/errors.ts";
import type { Cli } from "../cli.ts";
import { age, table, wholeNumber } from "../format.ts";
import { ACCESS_LEVELS, accessOption, collectPairs, WORKSPACE } from "./arguments.ts";

export function aboutSession(agent: Command, name: string, description: string) {
  return agent
    .command(name)
    .description(description)
    .argument("<target>")
    .argument("<session>", "the session's name or id");
}

export function addSessionCommands(agent: Command, cli: Cli): void {
  /** Prints a session, or fails if it could not start. A failed session is kept, so it can be signed in or resumed. */
  function report(target: string, session: AgentSession, text: string): void {
    const { problem, name, state } = session;
    if (!problem) return cli.print(session, text);
    const login = `Run \`vibex agent login ${target} ${name}\`, or give its preset a provider profile that has a key.`;
    throw VibexError.fromShape({
      ...problem,
      message: `${name}: ${problem.message}`,
      next: state === "signed-out" ? login : problem.next,
    });
  }

  agent
    .command("new")
    .description("start an agent from a preset, or from a command that speaks ACP")
    .usage("[options] <target> (<preset> | -- <command...>)")
    .argument("<target>")
    .argument("<preset-or-command...>")
    .option(...WORKSPACE)
    .option("--name <name>", "what to call the session")
    .addOption(accessOption())
    .option(
      "--patience <seconds>",
      "how long the agent may take to start, and may be silent in a turn before a warning",
      wholeNumber(1, 3600),
    )
    .action(async (target, words, { patience: patienceSeconds, ...options }) => {
      const runtime = cli.connect(target);
      // A single word is a preset unless `--` came before it. Commander drops the `--`, so look at the raw arguments.
      const preset =
        words.length === 1 && process.argv.at(-2) !== "--" && !words[0]?.includes("/") ? words[0] : undefined;
      const presets = preset ? await runtime.call("agent.preset.list", {}) : [];
      if (preset && presets.some(({ id, kind }) => id === preset && kind === "terminal")) {
        if (options.access) {
          throw new VibexError("invalid_input", `${preset} runs in a terminal, where no access level applies.`, {
            next: "Leave out --access.",
          });
        }
        const terminal = await runtime.call("agent.terminal", { ...options, preset });
        return cli.print(
          terminal,
          `Started ${preset} in a terminal. \`vibex shell ${target} ${terminal.id}\` attaches to it.`,
        );
      }
      const session = await runtime.call("agent.create", {
        ...options,
        patienceSeconds,
        ...(preset ? { preset } : { command: words }),
      });
      report(target, session, `Started ${session.name} (${session.id}).`);
    });

  agent
    .command("list")
    .description("list sessions, and what each waits for")
    .argument("<target>")
    .option(...WORKSPACE)
    .action(async (target, { workspace }) => {
      const sessions = await cli.connect(target).call("agent.list", { workspace });
      const rows = sessions.map((session) => [
        session.name,
        session.state,
        session.access,
        age(session.createdAt),
        session.id,
        activityOf(session),
      ]);
      cli.print(
        sessions,
        table(["NAME", "STATE", "ACCESS", "AGE", "ID", "ABOUT"], rows, "No agents. `vibex agent new` starts one."),
      );
    });

  aboutSession(agent, "show", "show a session's settings, slash commands, usage and queue").action(
    async (target, session) => {
      const result = await cli.connect(target).call("agent.get", { agent: session });
      cli.print(result, describe(result.session, result.details));
    },
  );

  aboutSession(agent, "set", "change a session's name, access level, mode, model or other settings")
    .option("--name <name>", "rename the session")
    .addOption(accessOption())
    .option("--mode <mode>", "one of the agent's modes")
    .option("--model <model>", "one of the agent's models")
    .option("--setting <name=value>", "any setting that `agent show` lists", collectPairs)
    .action(async (target, session, { name, access, mode, model, setting }) => {
      const settings = { ...(mode && { mode }), ...(model && { model }), ...setting };
      if (name === undefined && !access && Object.keys(settings).length === 0) {
        throw new VibexError("invalid_input", "No change was named.", { next: "See `vibex agent set --help`." });
      }
      const changed = await cli.connect(target).call("agent.configure", { agent: session, name, access, settings });
      cli.print(changed, `Changed ${changed.name}.`);
    });

  agent
    .command("access")
    .description("set a workspace's access level, for its sessions and for new ones")
    .argument("<target>")
    .addArgument(new Argument("<level>").choices(ACCESS_LEVELS))
    .option(...WORKSPACE)
    .action(async (target, access, { workspace }) => {
      cli.print(
        await cli.connect(target).call("agent.policy.set", { workspace, access }),
        `The access level of ${workspace ?? "home"} is ${access}.`,
      );
    });

  aboutSession(agent, "login", "sign an agent in, with the browser of this machine")
    .option("--method <method>", "one of the ways that `agent show` lists")
    .option("--no-open", "print links, and open no browser")
    .action(async (target, session, options) => {
      const runtime = cli.connect(target);
      const { signInFromTerminal } = await import("./sign-in.ts");
      const signedIn = await signInFromTerminal(cli, runtime, { target, agent: session, ...options });
      report(target, signedIn, `${signedIn.name} is signed in.`);
    });

  aboutSession(agent, "resume", "start an ended or stale session's agent again, on the same conversation").action(
    async (target, session) => {
      const resumed = await cli.connect(target).call("agent.resume", { agent: session });
      report(target, resumed, `${resumed.name} is ${resumed.state}.`);
    },
  );

  aboutSession(agent, "close", "end an agent and every process that it started; the timeline stays").action(
    async (target, session) => {
      cli.print(await cli.connect(target).call("agent.close", { agent: session }), `Closed ${session}.`);
    },
  );

  aboutSession(agent, "delete", "close a session and delete its timeline").action(async (target, session) => {
    const runtime = cli.connect(target);
    const { id, name } = (await runtime.call("agent.get", { agent: session })).session;
    await cli.confirm(`Delete ${name} and its timeline?`);
    cli.print(await runtime.call("agent.delete", { agent: id }), `Deleted ${name}.`);
  });
}

function activityOf({ requests, problem, title }: AgentSession): string {
  return (requests[0]?.title ?? problem?.message ?? title ?? "").slice(0, 80);
}

function describe(session: AgentSession, { settings, commands, usage, queue, signInMethods }: AgentDetails): string {
  const cost = usage?.cost ? `, ${usage.cost.amount.toFixed(2)} ${usage.cost.currency}` : "";
  const rows = [
    ["state", session.state],
    ["access", session.access],
    ["problem", session.problem?.message],
    ...session.requests.map(({ id, kind, title }) => [`${kind} ${id}`, title]),
    ...queue.map(({ prompt, text }) => [`queued ${prompt}`, text.slice(0, 80)]),
    ...settings.map(({ id, value, choices }) => [
      id,
      `${value}${choices.length > 0 ? ` (${choices.map((choice) => choice.value).join(", ")})` : ""}`,
    ]),
    ["usage", usage && `${usage.used} of ${usage.size} tokens${cost}`],
    ["commands", commands.map(({ name }) => `/${name}`).join(" ")],
    ["sign-in", signInMethods.map(({ id }) => id).join(", ")],
  ];
  return [
    table(
      [session.name, session.id],
      rows.filter(([, value]) => value),
    ),
    session.problem?.detail,
  ]
    .filter(Boolean)
    .join("\n\n");
}
