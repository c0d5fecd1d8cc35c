// VS Code's server as a peer: conda-forge's code-server, where it is on PATH.
import { createReadStream, existsSync, realpathSync } from "node:fs";
import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import type { Browser, Page } from "playwright-core";
import { create as createTar } from "tar";
import { openApp } from "../desktop/support/app.ts";
import { fetchOutsideChromium, launchBrowser } from "../desktop/support/browser.ts";
import { closedPort } from "../support/proxy.ts";
import { waitFor } from "../support/wait.ts";
import { slowLink } from "../support/wire.ts";
import { type SshWorld, sshWorld } from "../support/world.ts";
import { type Bench, timed } from "./support/bench.ts";
import { megabytes } from "./support/host-usage.ts";
import { StopwatchTerminal } from "./support/stopwatch-terminal.ts";

const rows = {
  install: { name: "Bare host to live screen beside VS Code's server, slow link", unit: "s", runs: 1, target: "0.5x" },
  memory: { name: "Window with one terminal: host memory", unit: "MB", target: "0.25x" },
  flood: { name: "Window with one terminal: seq 1 5000000, loopback", unit: "s", target: "0.2x" },
  pause: { name: "Window with one terminal: longest wait for a frame in that flood", unit: "ms" },
};
/** Memory is read once the start is over. */
const SETTLE_MS = 20_000;
/** Chromium has no GPU here, so both draw as text, which the page can also read back. */
const SETTINGS = { "terminal.integrated.gpuAcceleration": "off" };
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
  if (bench.wants(rows.memory.name, rows.flood.name, rows.pause.name)) await working(bench, archive);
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
  const ours = await inOurApp(bench, browser);
  const theirs = await inVsCode(bench, browser, archive);
  for (const row of ["memory", "flood", "pause"] as const) {
    bench.record(rows[row], { vibex: ours[row], "VS Code": theirs[row] });
  }
}

async function inOurApp(bench: Bench, browser: Browser) {
  await using world = await bench.world();
  await using app = await openApp(world.client, { browser, local: false });
  await app.connect(world.alias);
  await app.newTerminal();
  return await takeFigures(world, app.page, 3);
}

async function inVsCode(bench: Bench, browser: Browser, archive: string) {
  await using world = await sshWorld({ host: bench.host, direct: true });
  const { account, client, alias } = world;
  await account.writeFile(".local/share/code-server/User/settings.json", JSON.stringify(SETTINGS));
  await pushAndStart(world, archive);
  const address = `127.0.0.1:${await closedPort()}`;
  client.terminalOf("ssh", ["-F", client.configFile, "-N", "-L", `${address}:${account.home}/vscode.sock`, alias]);
  await waitFor("the forward", () => fetch(`http://${address}/healthz`).catch(() => undefined));
  await using context = await browser.newContext({ viewport: { width: 1440, height: 900 }, serviceWorkers: "block" });
  context.setDefaultTimeout(60_000);
  // The workbench would look for news and extensions.
  await context.route("**", (route) => route.abort());
  await fetchOutsideChromium(context);
  const page = await context.newPage();
  await page.goto(`http://${address}/`);
  await page.locator(".monaco-workbench .editor-instance").waitFor();
  await page.keyboard.press("Control+Shift+Backquote");
  await page.locator(".xterm.focus .xterm-rows", { hasText: "$" }).waitFor();
  return await takeFigures(world, page, 1);
}

/** Of a page whose terminal has the keyboard. */
async function takeFigures(world: SshWorld, page: Page, floods: number) {
  await sleep(SETTLE_MS);
  // Each side's own processes: not the shell, nor sshd.
  const pids = await world.account.exec(["pgrep", "-u", world.account.name, "-f", "vibex-|vscode/bin/node"]);
  const figures = { memory: [await megabytes(world, pids.split("\n").map(Number))], flood: [0], pause: [0] };
  for (let run = 0; run < floods; run++) {
    await page.keyboard.insertText(`seq 1 5000000; echo done-$((${run}+1))`);
    const watching = page.evaluate(longestFrameUntil, `done-${run + 1}`);
    figures.flood[run] = (await timed(() => page.keyboard.press("Enter").then(() => watching))) / 1000;
    figures.pause[run] = await watching;
  }
  return figures;
}

/** Runs in the page. */
async function longestFrameUntil(text: string): Promise<number> {
  const screen = document.querySelector(".xterm.focus .xterm-rows");
  const deadline = performance.now() + 120_000;
  let longest = 0;
  while (!screen?.textContent.includes(text)) {
    const asked = performance.now();
    if (asked > deadline) throw new Error(`The terminal never showed ${text}.`);
    await new Promise(requestAnimationFrame);
    longest = Math.max(longest, performance.now() - asked);
  }
  return longest;
}
