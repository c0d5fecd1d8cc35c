// Times each command at a usual size and at ten times that, and counts its round trips. Commands borrow the login of a
// `vibex tunnel`, so that the login's cost does not hide theirs. Left out: `agent login`, which waits for a person,
// and `bootstrap`, `rollback`, `ui` and `desktop`, whose cost is an install's, an upgrade's or the app's.
import { join } from "node:path";
import { execa } from "execa";
import type { Runtime } from "#client/runtime.ts";
import { TestSession } from "../agents/agent-world.ts";
import { installScriptedAgent } from "../agents/scripted-agent.ts";
import { runtimeOf } from "../support/runtime.ts";
import type { SshWorld } from "../support/world.ts";
import { type Bench, timed } from "./support/bench.ts";
import { StopwatchTerminal } from "./support/stopwatch-terminal.ts";

/** `words` has what a capital letter in a step stands for, and `input` is every command's stdin. */
type World = SshWorld & { runtime: Runtime; words: Record<string, string>; input: string };

interface Group {
  readonly what: string;
  readonly usual: number;
  prepare(world: World, count: number): Promise<unknown>;
  /** The steps undo the preparation, so each round has its own. */
  readonly isUsedUp?: boolean;
  /**
   * Run in order, round after round, so they leave things as they found them. `T` is the target, `A` the scripted
   * agent and `D` a device. A line with `$` runs on the host, untimed. `> TEXT` times a command that goes on until it shows that text.
   */
  readonly steps: string;
}

/** The best round counts. */
const ROUNDS = 2;
const ROUND_TRIP_MS = 100;

const GIT_SETTINGS = "git config --global user.name B; git config --global user.email b@example.test";
const files = (count: number, lines = 20) =>
  `awk 'BEGIN { for (i = 0; i < ${count}; i++) { f = "file-" i ".txt"; for (l = 0; l < ${lines}; l++) print "line", l, "of", i >f; close(f) } }'`;
const history = (count: number) => `awk 'BEGIN { for (i = 1; i <= ${count}; i++) {
  printf "commit refs/heads/main\\nmark :%d\\ncommitter B <b@example.test> %d +0000\\ndata 6\\nChange\\n", i, 1700000000 + i
  printf "M 644 inline file-%d\\ndata <<END\\n%d\\nEND\\n\\n", i % 20, i
  if (i % 20 == 0) printf "reset refs/heads/branch-%d\\nfrom :%d\\n\\n", i, i
} }' | git fast-import --quiet && git reset -q --hard`;

const groups: Group[] = [
  {
    what: "files in a folder",
    usual: 1000,
    async prepare(world, count) {
      await repository(world, "folder", `mkdir many && cd many && ${files(count)}`);
      await execa("sh", ["-c", `mkdir many && cd many && ${files(count)}`], { cwd: world.client.home });
    },
    steps: `file list T -w folder many; file find T -w folder fil77; file search T -w folder 77 --limit 1000000
      file watch T -w folder many > Watching; project browse T folder/many; file new T -w folder many/new
      file rename T -w folder many/new many/newer; file delete T -w folder many/newer
      cp -r many T:folder; cp -r T:folder/many .`,
  },
  {
    what: "lines in a file",
    usual: 5000,
    async prepare(world, count) {
      const side = (branch: string) =>
        `git switch -qc ${branch} main && seq -f ${branch}%g ${count} >text && git commit -qam Edit`;
      await repository(
        world,
        "text",
        `seq ${count} >text && git add . && git commit -qm Start && ${side("a")} && ${side("b")}`,
      );
      world.input = "A line of text.\n".repeat(count);
    },
    steps: `file read T -w text text; file write T -w text new; $ rm text/new; git diff T text --commit HEAD
      workspace notebook T text --write; workspace notebook T text; exec T -- cat text/text
      $ git -C text merge a || true; git conflict T text text; git abort T text
      $ git -C text merge a || true; git resolve T text text --take theirs; git continue T text
      $ git -C text reset --hard HEAD~`,
  },
  {
    what: "changed files",
    usual: 100,
    prepare: (world, count) => repository(world, "changes", `${files(count)} && git add . && git commit -qm Start`),
    steps: `$ sed -i 9d changes/*; git status T changes; git status T changes --watch > modified; git diff T changes
      git stage T changes .; git unstage T changes .; git discard T changes . --yes
      $ sed -i 9d changes/* && git -C changes add .; git commit T changes -m Edit`,
  },
  {
    what: "commits, a branch to 20",
    usual: 1000,
    prepare: (world, count) =>
      repository(
        world,
        "history",
        `${history(count)} && git init -q --bare -b main ../origin && git remote add origin ~/origin && git push -qu --all`,
      ),
    steps: `git log T history; git branches T history; project targets T history
      git switch T history topic -c; $ git -C history switch main; git delete-branch T history topic
      git fetch T history; git pull T history; git push T history
      project clone T origin copy; project remove T copy --yes; $ rm -rf copy
      workspace new T history topic --branch tree; $ mv vibex-worktrees/history/topic moved
      workspace relocate T topic moved; workspace delete T topic --with-worktree`,
  },
  {
    what: "projects, and as many worktrees in one",
    usual: 10,
    async prepare(world, count) {
      const { account, runtime } = world;
      await repository(world, "trees", "git commit -q --allow-empty -m Start");
      await account.exec(`for i in $(seq 0 ${count}); do git init -q --template= projects/$i; done`);
      for (let index = 1; index <= count; index++) {
        await runtime.call("project.add", { path: `projects/${index}` });
        await runtime.call("workspace.create", { project: "trees", name: `tree-${index}`, branch: `tree-${index}` });
      }
    },
    steps: `project list T; project targets T trees; workspace list T; project add T projects/0; project rename T 0 one
      workspace new T one first; workspace rename T first second; workspace close T second; workspace archive T second
      workspace reopen T second; workspace delete T second; project remove T one`,
  },
  {
    what: "terminals",
    usual: 10,
    prepare: ({ runtime }, count) =>
      repeat(count, (index) =>
        runtime.call("terminal.create", { name: `t${index}`, command: ["sh", "-c", `seq ${count * 100} && exec cat`] }),
      ),
    steps: `term list T; term new T first -- cat; term send T first hello; term rename T first second
      term restart T second; term kill T second; term read T t0 --history 10000; shell T t0 > 999
      ports T; connect T; status T; tunnel T > leads; forward T 8080 > leads; doctor T`,
  },
  {
    what: "agent sessions, and as many presets and profiles",
    usual: 3,
    prepare: ({ runtime, words }, count) =>
      repeat(count, async (index) => {
        await runtime.call("agent.close", { agent: (await runtime.call("agent.create", { command: [words.A] })).id });
        await runtime.call("agent.preset.save", { name: `preset-${index}`, definition: { command: [words.A] } });
        await runtime.call("agent.provider.save", { name: `profile-${index}` });
      }),
    steps: `agent list T; agent access T ask; agent preset list T; agent preset set T mine -- A; agent preset show T mine
      agent new T mine --name brief; agent delete T brief --yes; agent preset delete T mine
      agent provider set T mine; agent provider list T; agent provider delete T mine`,
  },
  {
    what: "timeline items",
    usual: 1000,
    async prepare({ runtime, words }, count) {
      const session = new TestSession(
        runtime,
        (await runtime.call("agent.create", { name: "long", command: [words.A] })).id,
      );
      await session.send(`rows ${count}`);
      await session.until("idle");
    },
    steps: `agent log T long; agent show T long; agent attach T long; agent set T long --mode careful
      agent prompt T long run --wait > Run; agent approve T long; agent prompt T long run --wait > Run
      agent reject T long; agent prompt T long hello; agent cancel T long; agent close T long; agent resume T long`,
  },
  {
    what: "audit rows, a device to 100, and 4 log lines to each",
    usual: 500,
    async prepare(world, count) {
      const { runtime, client, account } = world;
      await repeat(count, () => runtime.call("agent.policy.set", { access: "ask" }));
      await repeat(count / 100, async (index) => {
        const { code } = await runtime.call("device.pair", { permission: "read-only" });
        await using device = runtimeOf(world, { home: join(client.home, `device-${index}`), pair: { code } });
        world.words.D = (await device.ready()).deviceId;
      });
      await account.exec(`log=$(find .local -name server.log); yes "$(head -n 1 $log)" | head -n ${count * 4} >>$log`);
    },
    steps: `audit T -n 20000; device list T; device pair T; device revoke T D; logs T -n 100000
      backup T saved --force; pin T; unpin T; upgrade T; restart T; restore T saved --yes`,
  },
  {
    what: "ssh_config hosts",
    usual: 50,
    prepare: ({ client }, count) =>
      client.addConfig(
        Array.from({ length: count }, (_, index) => `Host host-${index}\n  HostName 127.0.0.1\n`).join(""),
      ),
    steps: "hosts; exec T -- true",
  },
  {
    what: "running programs, with no login to share",
    usual: 5,
    isUsedUp: true,
    async prepare(world, count) {
      await world.client.output(["connect", world.alias]);
      await using runtime = runtimeOf(world);
      await repeat(count, () => runtime.call("terminal.create", { command: ["cat"] }));
    },
    steps: "stop T --yes; uninstall T --yes",
  },
];

export async function measure(bench: Bench) {
  const agent = await installScriptedAgent(bench.host);
  await using stack = new AsyncDisposableStack();
  const start = async (): Promise<World> => {
    const world = stack.use(await bench.world("loopback", { direct: false }));
    await world.account.exec(GIT_SETTINGS);
    await stack.use(StopwatchTerminal.vibex(world, ["tunnel", world.alias])).time("", "leads");
    return { ...world, words: { T: world.alias, A: agent }, input: "", runtime: stack.use(bench.runtime(world)) };
  };
  const [small, large] = [await start(), await start()];

  for (const { what, usual, prepare, isUsedUp, steps } of groups.filter((group) => bench.wants(group.what))) {
    const lines = steps.split(/[;\n]/).map((line) => line.trim());
    const rounds = { small: [] as number[][], large: [] as number[][] };
    for (let round = 0; round < ROUNDS; round++) {
      if (round === 0 || isUsedUp) await Promise.all([prepare(small, usual), prepare(large, usual * 10)]);
      rounds.small.push(await runAll(small, lines));
      rounds.large.push(await runAll(large, lines));
    }
    if (isUsedUp) await prepare(small, usual);
    bench.host.proxy.shape({ roundTripMs: ROUND_TRIP_MS });
    const delayed = await runAll(small, lines).finally(() => bench.host.proxy.shape());
    for (const [index, line] of lines.entries()) {
      if (line.startsWith("$") || lines.indexOf(line) < index) continue;
      const [few, many] = [rounds.small, rounds.large].map((times) => times.map((round) => round[index]));
      const trips = Math.round((delayed[index] - few[ROUNDS - 1]) / ROUND_TRIP_MS);
      const name = `\`${line.split(" > ")[0]}\` (round trips: ${trips}), ${(usual * 10).toLocaleString("en")} ${what}`;
      bench.record(
        { name, unit: "ms", target: "10x", percentile: 0 },
        { vibex: many, [`with ${usual.toLocaleString("en")}`]: few },
      );
    }
  }
}

async function runAll(world: World, lines: string[]): Promise<number[]> {
  const { client, account, words, input } = world;
  const times = [];
  for (const line of lines) {
    const [command, shown] = line.split(" > ");
    const args = command.replaceAll(/\b[TAD]\b/g, (letter) => words[letter]).split(" ");
    if (line.startsWith("$")) times.push(await timed(() => account.exec(line.slice(1))));
    else if (shown) {
      await using terminal = StopwatchTerminal.vibex(world, args);
      times.push(await terminal.time("", shown));
    } else times.push(await timed(() => client.output(args, { input })));
  }
  return times;
}

async function repository({ account, runtime }: World, name: string, script: string) {
  await account.exec(`git init -q -b main ${name} && cd ${name} && ${script}`);
  await runtime.call("project.add", { path: name });
  await runtime.call("workspace.create", { project: name, name });
}

async function repeat(count: number, task: (index: number) => Promise<unknown>) {
  for (let index = 0; index < count; index++) await task(index);
}
