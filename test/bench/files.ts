import { once } from "node:events";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { execa } from "execa";
import type { Runtime } from "#client/runtime.ts";
import { messagesOf } from "#protocol/wire/stream.ts";
import { startWebServer } from "../files/start-web-server.ts";
import { closedPort } from "../support/proxy.ts";
import { waitFor } from "../support/wait.ts";
import type { SshWorld } from "../support/world.ts";
import { type Bench, type LinkName, links, timed } from "./support/bench.ts";

type World = SshWorld & { runtime: Runtime };

const MIB = 2 ** 20;
/** Logs in, as the peers do, in place of borrowing the connection of this process's own client. */
const OWN_LOGIN = ["--transport", "ssh2"];

/** Files of about 1 kB, a hundred to a folder. One in a hundred holds the word "needle". */
const makeTree = (folder: string, count: number) => `mkdir ${folder} && cd ${folder} && awk 'BEGIN {
  for (i = 0; i < ${count}; i++) {
    place = sprintf("packages/area-%d/src/module-%d", i / 2000, i / 100)
    if (i % 100 == 0) system("mkdir -p " place)
    file = sprintf("%s/UserService%d.ts", place, i)
    for (line = 0; line < 25; line++) print "export const value" line " = compute(" i ", " line ");" > file
    if (i % 100 == 7) print "// needle" > file
    close(file)
  }
}'`;

export async function measure(bench: Bench) {
  for (const link of links) {
    await using ssh = await bench.world(link);
    await using runtime = bench.runtime(ssh);
    const world = { ...ssh, runtime };
    if (link === "loopback" && bench.wants("Search", "Fuzzy find")) {
      for (const count of [10_000, 100_000]) await searching(bench, world, count);
    }
    if (bench.wants("cp of one file", "Server's memory")) await copyingLarge(bench, world, link);
    if (bench.wants("cp of small files")) await copyingSmall(bench, world, link);
    if (bench.wants("Forward")) await forwarding(bench, world, link);
  }
}

async function searching(bench: Bench, { account, runtime }: World, count: number) {
  const workspace = `tree-${count}`;
  const files = `${count.toLocaleString("en")} files`;
  await account.exec(`${makeTree(workspace, count)} && git init -q`);
  const project = await runtime.call("project.add", { path: `${account.home}/${workspace}` });
  await runtime.call("workspace.create", { project: project.id, name: workspace });
  const { versionDir } = await runtime.call("runtime.status", {});

  await bench.compare(
    { name: `Search, ${files}`, unit: "ms", target: "1.3x" },
    {
      vibex: () =>
        timed(async () => {
          using stream = await runtime.attach("file.search", { workspace, pattern: "needle" });
          const messages = await Array.fromAsync(messagesOf(stream));
          const found = messages.flatMap((message) => (message.type === "matches" ? message.matches : [])).length;
          if (found !== count / 100) throw new Error(`The search found ${found} lines.`);
        }),
      async "rg on the host"() {
        const search = `${versionDir}/node_modules/bin/rg needle ${workspace} | cat >/dev/null`;
        return Number(await account.exec(`start=$(date +%s%N); ${search}; echo $(($(date +%s%N) - start))`)) / 1e6;
      },
    },
  );

  const find = (query: string) => timed(() => runtime.call("file.find", { workspace, query }));
  await bench.compare({ name: `Fuzzy find, reading the names, ${files}`, unit: "ms" }, { vibex: () => find("") });
  await bench.compare(
    { name: `Fuzzy find, each keystroke, p95, ${files}`, unit: "ms", target: "50 ms", percentile: 95, runs: 3 },
    {
      async vibex() {
        const times = [];
        for (const query of ["userservice77", "src usrsvc9"]) {
          for (let length = 1; length <= query.length; length++) times.push(await find(query.slice(0, length)));
        }
        return times;
      },
    },
  );
  await account.exec(["rm", "-r", workspace]);
}

function locally({ client }: World, script: string) {
  return execa("sh", ["-c", script], { cwd: client.home });
}

/** Times whole commands in seconds, up and then down. What a copy made is deleted before the next. */
async function copying(
  bench: Bench,
  world: World,
  source: string,
  row: { name: string; target: string; runs: number },
) {
  const { client, account, alias } = world;
  await client.output([...OWN_LOGIN, "cp", "-r", source, `${alias}:`]);
  const scp = (...paths: string[]) =>
    execa("scp", ["-q", "-r", "-F", client.configFile, ...paths], {
      cwd: client.home,
      env: client.env,
      extendEnv: false,
    });
  const directions = { up: [source, `${alias}:copy`], down: [`${alias}:${source}`, "copy"] };
  for (const [direction, paths] of Object.entries(directions)) {
    const take = (copy: () => Promise<unknown>) => async () => {
      const time = await timed(copy);
      await Promise.all([account.exec("rm -rf copy"), locally(world, "rm -rf copy")]);
      return time / 1000;
    };
    await bench.compare(
      { ...row, name: `${row.name}, ${direction}`, unit: "s" },
      { vibex: take(() => client.output([...OWN_LOGIN, "cp", "-r", ...paths])), scp: take(() => scp(...paths)) },
    );
  }
}

async function copyingLarge(bench: Bench, world: World, link: LinkName) {
  const { account, client, alias } = world;
  const size = link === "loopback" ? 1024 : 16;
  await locally(world, `head -c ${size * MIB} /dev/urandom >large`);
  await copying(bench, world, "large", { name: `cp of one file, ${size} MiB, ${link}`, target: "1.25x", runs: 3 });
  if (link === "loopback") {
    const peak = (name: string) => async () => {
      const { pids } = await client.json(["restart", alias]);
      await client.output([...OWN_LOGIN, "cp", name, `${alias}:copy`]);
      await client.output([...OWN_LOGIN, "cp", `${alias}:copy`, "copy"]);
      return Number(await account.exec(`awk '/VmHWM/ { print $2 }' /proc/${pids.server}/status`)) / 1024;
    };
    await locally(world, `head -c ${128 * MIB} large >medium`);
    await bench.compare(
      { name: "Server's memory at its peak, 1,024 MiB up and down", unit: "MiB", target: "1x", runs: 1 },
      { vibex: peak("large"), "with 128 MiB": peak("medium") },
    );
  }
  await Promise.all([account.exec("rm -f large copy"), locally(world, "rm -f large medium copy")]);
}

async function copyingSmall(bench: Bench, world: World, link: LinkName) {
  // Over the slow link scp takes several round trips for each file.
  const [count, runs] = link === "loopback" ? [10_000, 3] : [100, 1];
  await locally(world, makeTree("small", count));
  const name = `cp of small files, ${count.toLocaleString("en")}, ${link}`;
  await copying(bench, world, "small", { name, target: "0.5x", runs });
}

async function forwarding(bench: Bench, world: World, link: LinkName) {
  const { client, alias } = world;
  await using web = await startWebServer(world);
  const forward = client.spawn([...OWN_LOGIN, "--json", "forward", alias, `${web.port + 1}`]);
  const ours = JSON.parse(String((await once(forward.stdout, "data"))[0])).localPort;
  const theirs = await closedPort();
  const tunnel = `${theirs}:${web.second === "::1" ? "[::1]" : "127.0.0.1"}:${web.port + 1}`;
  await using _ssh = client.terminalOf("ssh", ["-F", client.configFile, "-N", "-L", tunnel, alias]);

  async function send(port: number, bytes: Buffer) {
    const answer = await text(connect({ host: "127.0.0.1", port, allowHalfOpen: true, noDelay: true }).end(bytes));
    if (answer !== `${bytes.length}`) throw new Error(`The server counted ${answer} bytes.`);
  }
  await waitFor("ssh -L", () =>
    send(theirs, Buffer.alloc(1))
      .then(() => true)
      .catch(() => false),
  );
  const both = (bytes: Buffer) => ({
    vibex: () => timed(() => send(ours, bytes)),
    "ssh -L": () => timed(() => send(theirs, bytes)),
  });
  const size = link === "loopback" ? 256 : 8;
  await bench.compare(
    { name: `Forward, a request on a new connection, ${link}`, unit: "ms", runs: link === "loopback" ? 101 : 7 },
    both(Buffer.alloc(100)),
  );
  await bench.compare(
    { name: `Forward, ${size} MiB, ${link}`, unit: "ms", runs: 5, target: "1.25x" },
    both(Buffer.alloc(size * MIB)),
  );
  forward.kill("SIGINT");
  await forward;
}
