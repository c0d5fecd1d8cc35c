import { randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { dirname, join } from "node:path";
import { execaSync } from "execa";
import { afterAll, beforeAll, expect } from "vitest";
import type { Session } from "#client/connection/session.ts";
import { openSession } from "#orchestrator/connection/web-socket.ts";
import { HostStore } from "#orchestrator/hosts/host-store.ts";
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
  let caller: Session["caller"];
  let count = 0;
  beforeAll(async () => {
    client = await createClient(env);
    writeFileSync(join(client.home, ".gitconfig"), GIT_CONFIG);
    // The CLI starts the server, so that it gets the client's environment and not this process's.
    const { socket, publicKey: serverKey } = await client.json(["connect", "local"]);
    ({ caller } = await openSession(connect(socket), {
      identity: new HostStore(client.vibexHome).identity(),
      serverKey,
    }));
  });
  afterAll(async () => {
    await using _ = client;
    caller[Symbol.dispose]();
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

  const call: Session["caller"]["call"] = (method, input, options) =>
    caller.call(method, input, { key: randomUUID(), ...options });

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

  return { client: () => client, caller: () => caller, call, at, folder, adopt, repository };
}

export function failure(code: string, detail?: string) {
  return { code, ...(detail && { detail: expect.stringContaining(detail) }) };
}
