import { existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { execa } from "execa";
import { expect } from "vitest";
import { testCache } from "../support/folders.ts";
import { takeLock } from "../support/lock.ts";
import { waitFor } from "../support/wait.ts";
import { sshWorld } from "../support/world.ts";
import { installScriptedAgent } from "./scripted-agent.ts";

const DUMMY_KEY = "dummy-key-for-the-scripted-model";
const MODEL_SERVER = ["@copilotkit/aimock@1.44.0"];

interface RealAgent {
  readonly packages: string[];
  readonly model: string;
  /** What follows the model server's address in the base URL. */
  readonly path: string;
  /** Only what keeps it off the network. Making it ask, and use the profile, is the preset's job. */
  readonly env?: Record<string, string>;
  readonly files?: Record<string, string>;
  /** The user's own login, which the profile must win over. */
  readonly login?: { path: string; text: string };
  /** Within its packages. */
  readonly bin?: string;
}

const openCodeBinary = `opencode-linux-${process.arch}${process.arch === "x64" ? "-baseline" : ""}`;

export const REAL_AGENTS = {
  claude: {
    packages: ["@agentclientprotocol/claude-agent-acp@0.117.1"],
    model: "claude-sonnet-4-5",
    path: "",
    env: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
  },
  codex: {
    packages: ["@agentclientprotocol/codex-acp@2.14.1"],
    model: "gpt-5.5",
    login: { path: ".codex/auth.json", text: JSON.stringify({ OPENAI_API_KEY: "another-dummy-key" }) },
    path: "/v1",
    files: {
      ".codex/config.toml":
        "check_for_update_on_startup = false\n[analytics]\nenabled = false\n[features]\nplugins = false\n",
    },
  },
  gemini: {
    packages: ["@google/gemini-cli@0.72.0"],
    model: "gemini-2.5-flash",
    path: "",
    files: {
      ".gemini/settings.json": JSON.stringify({
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
      }),
    },
  },
  opencode: {
    // What the install script of opencode-ai would pick.
    packages: [`${openCodeBinary}@1.19.5`],
    bin: `${openCodeBinary}/bin`,
    model: "scripted",
    path: "/v1",
    env: {
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      npm_config_offline: "true",
    },
  },
  pi: {
    packages: ["pi-acp@0.0.34", "@earendil-works/pi-coding-agent@1.11.0"],
    model: "scripted",
    path: "/v1",
    env: { PI_OFFLINE: "1", PI_TELEMETRY: "0" },
  },
} satisfies Record<string, RealAgent>;

export type RealAgentName = keyof typeof REAL_AGENTS;

/** A container in which a real agent is installed on its user's PATH, with no key. This machine never runs it. */
export async function realAgentWorld(preset: RealAgentName) {
  const agent: RealAgent = REAL_AGENTS[preset];
  const mounts = [
    { source: await download(agent.packages), target: "/opt/agent", mode: "ro" as const },
    { source: await download(MODEL_SERVER), target: "/opt/model", mode: "ro" as const },
  ];
  await using stack = new AsyncDisposableStack();
  const world = stack.use(await sshWorld({ host: { mounts } }));
  const { host, account, client, alias } = world;
  await installScriptedAgent(host);
  const variables = Object.entries(agent.env ?? {}).map(([name, value]) => `export ${name}=${value}\n`);
  const profile = `PATH=/opt/agent/node_modules/${agent.bin ?? ".bin"}:$HOME/bin:$PATH\n${variables.join("")}`;
  for (const [path, text] of Object.entries({ ...agent.files, ".bash_profile": profile }))
    await account.writeFile(path, text);
  const { versionDir } = await client.json(["connect", alias]);
  await account.exec(`mkdir bin && ln -s ${versionDir}/runtime/bin/node bin/node && git init -q project`);
  await client.output(["project", "add", alias, "project"]);
  const workspace = await client.json(["workspace", "new", alias, "project", "work"]);

  async function useScriptedModel() {
    if (agent.login) await account.writeFile(agent.login.path, agent.login.text);
    await account.exec(
      `MODEL_KEY=${DUMMY_KEY} bin/node /opt/scripted/model.mjs /opt/model model.url >model.log 2>&1 &`,
    );
    const url = await waitFor("the model", async () => (await account.tryExec("cat model.url")).stdout, {
      evidence: () => account.exec("cat model.log"),
    });
    const profile = ["--url", url + agent.path, "--model", agent.model, "--key"];
    await client.output(["agent", "provider", "set", alias, "scripted", ...profile], { input: `${DUMMY_KEY}\n` });
    await client.output(["agent", "preset", "set", alias, preset, "--provider", "scripted"]);
  }

  const owned = stack.move();
  return { ...world, workspace, useScriptedModel, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}

/** One approved change, across a server crash, and one rejected change. Then one that the policy allows, after a resume. */
export async function expectApprovalsToHold(preset: RealAgentName): Promise<void> {
  await using world = await realAgentWorld(preset);
  const { account, client, alias, workspace } = world;
  await world.useScriptedModel();
  const { id } = await client.json(["agent", "new", alias, "--workspace", "work", preset]);
  const agent = (command: string, ...rest: string[]) => client.output(["agent", command, alias, id, ...rest]);
  const settled = () =>
    waitFor(
      "the agent to ask or finish",
      async () => {
        const [{ state }] = await client.json(["agent", "list", alias]);
        return state !== "working" && state;
      },
      { evidence: () => agent("log") },
    );
  const expectState = async (state: string) => expect(await settled(), await agent("log")).toBe(state);
  const files = () => account.exec(["ls", workspace.path]);

  await agent("prompt", `MAKE ${workspace.path}/approved.txt`, "--detach");
  await expectState("waiting");
  expect(await files()).toBe("");
  await account.exec(`kill -KILL ${(await client.json(["status", alias])).pids.server}`);
  await agent("approve");
  await expectState("idle");
  expect(await account.exec(`cat ${workspace.path}/approved.txt`)).toBe("made by the agent");

  await agent("prompt", `MAKE ${workspace.path}/rejected.txt`, "--detach");
  await expectState("waiting");
  await agent("reject");
  await expectState("idle");
  expect(await files()).toBe("approved.txt");
  const log = await agent("log");
  expect(log).toMatch(
    new RegExp(`\\[approved by .*Finished by ${REAL_AGENTS[preset].model}.*\\[done\\].*\\[rejected by `, "s"),
  );

  await agent("close");
  expect((await account.tryExec(`grep -ls VIBEX_AGENT=${id} /proc/*/environ`)).stdout).not.toContain("/proc");
  await agent("resume");
  await agent("set", "--access", "edits");
  expect(await agent("prompt", `MAKE ${workspace.path}/allowed.txt`)).toContain("[approved by the workspace's policy]");
  expect(await files()).toBe("allowed.txt\napproved.txt");
  const whole = await agent("log");
  expect(whole.slice(log.length)).toMatch(
    /^\[info\] The conversation was resumed\.\n(\[(info|warning)\].*\n( .*\n)*)*> MAKE \S+allowed\.txt\n/,
  );
}

/** Installs packages into the tests' cache, running none of their code. */
async function download(packages: string[]): Promise<string> {
  const folder = join(testCache, "agents", packages.map((name) => basename(name)).join("+"));
  await using _lock = await takeLock(`agent-${basename(folder)}`);
  if (existsSync(folder)) return folder;
  const partial = `${folder}.partial`;
  await rm(partial, { recursive: true, force: true });
  await mkdir(partial, { recursive: true });
  await execa(
    "npm",
    [
      "install",
      "--ignore-scripts",
      "--no-audit",
      "--no-fund",
      "--os=linux",
      "--libc=glibc",
      "--prefix",
      partial,
      ...packages,
    ],
    { cwd: partial },
  );
  await execa("chmod", ["-R", "a+rX", partial]);
  await rename(partial, folder);
  return folder;
}
