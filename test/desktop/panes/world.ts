import { afterEach, expect } from "vitest";
import type { Account } from "#test/support/machine.ts";
import { shared } from "#test/support/shared.ts";
import { type SshWorld, sshWorld } from "#test/support/world.ts";
import { type App, openApp } from "../support/app.ts";

export type PanesWorld = SshWorld & { readonly app: App };

/** One app for a file's tests, connected over SSH to a host of its own. A test fails if the page logs an error. */
export function sharedApp(): () => PanesWorld {
  const world = shared(panesWorld);
  afterEach(async ({ task }) => {
    const { app } = world();
    if (task.result?.state === "fail") {
      await app.screenshot(`failed-${task.name.slice(0, 20).replaceAll(" ", "-")}`);
      await app.page.reload();
    }
    expect(app.errors.splice(0)).toEqual([]);
  });
  return world;
}

async function panesWorld(): Promise<PanesWorld> {
  await using stack = new AsyncDisposableStack();
  const world = stack.use(await sshWorld());
  await world.account.exec("git config --global user.name Ada && git config --global user.email ada@example.com");
  const installed = world.client.output(["connect", world.alias]);
  const app = stack.use(await openApp(world.client, { local: false }));
  await installed;
  await app.button(/^test-host/).click();
  await app.page.getByRole("heading", { name: "home" }).waitFor();
  const owned = stack.move();
  return { ...world, app, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}

/** Makes a repository whose one commit has these files, and shows it. */
export async function openProject(world: PanesWorld, name: string, files: Record<string, string | Uint8Array>) {
  const { app, account } = world;
  const folder = `${account.home}/${name}`;
  const project = projectAt(account, folder);
  await account.exec(["git", "init", "-qb", "main", folder]);
  await Promise.all(Object.entries(files).map(([path, content]) => account.writeFile(`${folder}/${path}`, content)));
  await project.run("git add . && git commit -q --allow-empty -m First");
  await app.addProject(folder);
  await app.page.getByRole("contentinfo").getByText(folder).waitFor();
  return { ...world, ...project, page: app.page, folder };
}

export function projectAt(account: Account, folder: string) {
  return { run: (command: string) => account.exec(`cd '${folder}' && ${command}`) };
}

/** Keeps the host out of reach while `during` runs. */
export async function whileOffline({ app, host }: PanesWorld, during: () => Promise<void>) {
  const state = app.page.getByRole("contentinfo").getByText("Reconnecting");
  host.proxy.refuse();
  host.proxy.cut();
  await state.waitFor();
  try {
    await during();
  } finally {
    host.proxy.restore();
  }
  await app.page.evaluate("dispatchEvent(new Event('online'))");
  await state.waitFor({ state: "detached" });
}

/** Checks the screen with axe-core, and saves it where screenshots are wanted. */
export async function inspect(app: App, name: string) {
  await app.screenshot(name);
  await app.expectAccessible();
}
