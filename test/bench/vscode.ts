// VS Code's server as a peer: conda-forge's code-server, where it is on PATH.
import { createReadStream, existsSync, realpathSync } from "node:fs";
import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import type { Page } from "playwright-core";
import { create as createTar } from "tar";
import { openApp } from "../desktop/support/app.ts";
import { launchBrowser } from "../desktop/support/browser.ts";
import { closedPort } from "../support/proxy.ts";
import { waitFor } from "../support/wait.ts";
import { slowLink } from "../support/wire.ts";
import { type SshWorld, sshWorld } from "../support/world.ts";
import { type Bench, timed } from "./support/bench.ts";
import { megabytes } from "./support/host-usage.ts";
import { StopwatchTerminal } from "./support/stopwatch-terminal.ts";

const rows = {
  install: { name: "Bare host to live screen beside VS Code's server, slow link", unit: "s", runs: 1, target: "0.5x" },
  memory: { name: "Host memory beside VS Code's server, one window and one terminal", unit: "MB", target: "0.25x" },
  flood: { name: "Flood in the app, seq 1 5000000, loopback", unit: "s", runs: 1, target: "0.2x" },
};
const UNPACK = "mkdir vscode && tar -xzf - -C vscode";
const SERVE =
  "OPENSSL_CONF=/dev/null vscode/bin/node vscode/share/code-server/out/node/entry.js --auth none --socket ~/vscode.sock --disable-telemetry --disable-update-check --disable-workspace-trust";

export async function measure(bench: Bench) {
  const program = (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, "code-server"))
    .find(existsSync);
  if (!program) {
    console.error(
      "Not measured: VS Code's server. Put the bin folder of conda-forge's code-server at the end of PATH.",
    );
    return;
  }
  await using scratch = await mkdtempDisposable(join(tmpdir(), "vx-bench-"));
  const archive = await pack(dirname(dirname(realpathSync(program))), scratch.path);
  await installing(bench, archive);
  if (bench.wants(rows.memory.name, rows.flood.name)) await working(bench, archive);
}

/** The server, its Node and the libraries that Node needs, gzipped as our own layers are. */
async function pack(prefix: string, folder: string) {
  const { stdout } = await execa("ldd", [join(prefix, "bin/node")]);
  const libraries = [...stdout.matchAll(/(\S+) => (\S+)/g)].filter(([, , path]) => path.startsWith(prefix));
  const file = join(folder, "vscode.tar.gz");
  const paths = ["share/code-server", "bin/node", ...libraries.map(([, name]) => `lib/${name}`)];
  await createTar({ cwd: prefix, file, gzip: true, follow: true }, paths);
  return file;
}

/** Resolves once the server says that it listens. It ends with the account. */
async function pushAndStart({ client, alias }: SshWorld, archive: string) {
  const command = `${UNPACK} && { ${SERVE} >vscode.log 2>&1 </dev/null & } && until grep -qs listening vscode.log; do kill -0 $! || { cat vscode.log >&2; exit 1; }; sleep 0.02; done`;
  await execa("ssh", ["-F", client.configFile, alias, command], { stdin: createReadStream(archive).iterator() });
}

function installing(bench: Bench, archive: string) {
  const onBareHost = (task: (world: SshWorld) => Promise<unknown>) => async () => {
    await using world = await sshWorld({ host: bench.host });
    bench.host.proxy.shape(slowLink);
    return (await timed(() => task(world))) / 1000;
  };
  return bench.compare(rows.install, {
    vibex: onBareHost(async (world) => {
      await using _terminal = await StopwatchTerminal.shell(world);
    }),
    "pushing and starting VS Code's server": onBareHost((world) => pushAndStart(world, archive)),
  });
}

async function working(bench: Bench, archive: string) {
  await using browser = await launchBrowser();
  const figures = { memory: {}, flood: {} };
  const take = async (who: string, world: SshWorld, page: Page) => {
    await shows(page, "$");
    await sleep(20_000);
    const pids = await world.account.exec(
      `ps -o pid=,args= -u ${world.account.uid} | awk '/vibex-|bin[/]node/ && !/awk/ { print $1 }'`,
    );
    figures.memory[who] = [await megabytes(world, pids.split("\n").map(Number))];
    await page.keyboard.insertText("seq 1 5000000; echo done-$((6*7))");
    figures.flood[who] = [(await timed(() => page.keyboard.press("Enter").then(() => shows(page, "done-42")))) / 1000];
  };
  {
    await using world = await bench.world();
    await using app = await openApp(world.client, { browser, local: false });
    await app.connect(world.alias);
    await app.newTerminal();
    await take("vibex", world, app.page);
  }
  await using world = await sshWorld({ host: bench.host, direct: true });
  await pushAndStart(world, archive);
  const port = await closedPort();
  const forward = ["-N", "-L", `127.0.0.1:${port}:${world.account.home}/vscode.sock`];
  world.client.terminalOf("ssh", ["-F", world.client.configFile, ...forward, world.alias]);
  const url = `http://127.0.0.1:${port}/`;
  await waitFor("the forward", () => fetch(`${url}healthz`).catch(() => undefined));
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  // The workbench would look for news and extensions.
  await page.route(
    (address) => address.hostname !== "127.0.0.1",
    (route) => route.abort(),
  );
  await page.goto(url);
  await page.locator(".monaco-workbench .statusbar").waitFor();
  await sleep(3000);
  await page.keyboard.press("Control+Backquote");
  await take("VS Code", world, page);
  bench.record(rows.memory, figures.memory);
  bench.record(rows.flood, figures.flood);
}

/** Both draw with the DOM here, as Chromium has no GPU. */
async function shows(page: Page, text: string) {
  const check = `document.querySelector(".xterm-rows")?.textContent.includes(${JSON.stringify(text)})`;
  for (const deadline = performance.now() + 180_000; !(await page.evaluate(check)); await sleep(25)) {
    if (performance.now() > deadline) throw new Error(`The page never met ${check}`);
  }
}
