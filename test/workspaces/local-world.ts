import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execaSync } from "execa";
import { afterAll, beforeAll, expect, vi } from "vitest";
import { Runtime } from "#orchestrator/runtime.ts";
import { type Client, createClient } from "../support/client.ts";

export interface Folder {
  readonly path: string;
  /** Git itself, with nothing of the product in between. */
  git(...args: string[]): string;
  write(files: Record<string, string | Uint8Array>, mode?: number): void;
  commit(files: Record<string, string | Uint8Array>, message?: string): void;
}

export interface Repository extends Folder {
  /** The name of its project, and of the workspace on its root. */
  readonly workspace: string;
}

/** Display settings that would break a parser of Git's everyday output. */
const GIT_CONFIG = `
[user]
  name = Test User
  email = test@example.test
[init]
  defaultBranch = main
[protocol "file"]
  allow = always
[color]
  diff = always
[diff]
  noprefix = true
  suppressBlankEmpty = true
[status]
  showUntrackedFiles = no
[apply]
  whitespace = fix
`;

/** One `local` runtime for a test file, and repositories in its home. */
export function useLocalWorld(env: Record<string, string> = {}) {
  let client: Client;
  let runtime: Runtime;
  let count = 0;
  beforeAll(async () => {
    client = await createClient(env);
    writeFileSync(join(client.home, ".gitconfig"), GIT_CONFIG);
    await client.json(["connect", "local"]);
    for (const name of Object.keys({ ...process.env, ...client.env })) vi.stubEnv(name, client.env[name]);
    runtime = new Runtime("local");
  });
  afterAll(async () => {
    await runtime[Symbol.asyncDispose]();
    vi.unstubAllEnvs();
    await client[Symbol.asyncDispose]();
  });

  function at(path: string): Folder {
    const git = (...args: string[]) => execaSync("git", args, { cwd: path, env: client.env, extendEnv: false }).stdout;
    const write: Folder["write"] = (files, mode) => {
      for (const [name, content] of Object.entries(files)) {
        mkdirSync(dirname(join(path, name)), { recursive: true });
        writeFileSync(join(path, name), content, { mode });
      }
    };
    const commit: Folder["commit"] = (files, message = "Change files") => {
      write(files);
      git("add", "--all");
      git("commit", "--allow-empty", "-m", message);
    };
    return { path, git, write, commit };
  }

  function folder(name = `folder${++count}`): Folder {
    mkdirSync(join(client.home, name), { recursive: true });
    return at(join(client.home, name));
  }

  const call: Runtime["call"] = (...args) => runtime.call(...args);

  async function adopt(made: Folder): Promise<Repository> {
    const { name } = await call("project.add", { path: made.path });
    await call("workspace.create", { project: name, name });
    return { ...made, workspace: name };
  }

  /** With no files it has no commit. */
  function repository(files?: Record<string, string | Uint8Array>): Promise<Repository> {
    const made = folder();
    made.git("init");
    if (files) made.commit(files, "Start");
    return adopt(made);
  }

  return { client: () => client, runtime: () => runtime, call, at, folder, adopt, repository };
}

export function failure(code: string, detail?: string) {
  return { code, ...(detail && { detail: expect.stringContaining(detail) }) };
}
