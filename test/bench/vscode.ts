// VS Code's server as a peer: conda-forge's code-server, where it is on PATH.
import { createReadStream, existsSync, realpathSync } from "node:fs";
import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { execa } from "execa";
import { create as createTar } from "tar";
import { slowLink } from "../support/wire.ts";
import { type SshWorld, sshWorld } from "../support/world.ts";
import { type Bench, timed } from "./support/bench.ts";
import { StopwatchTerminal } from "./support/stopwatch-terminal.ts";

const row = { name: "Bare host to live screen beside VS Code's server, slow link", unit: "s", runs: 1, target: "0.5x" };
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
  return bench.compare(row, {
    vibex: onBareHost(async (world) => {
      await using _terminal = await StopwatchTerminal.shell(world);
    }),
    "pushing and starting VS Code's server": onBareHost((world) => pushAndStart(world, archive)),
  });
}
