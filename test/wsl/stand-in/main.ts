// A stand-in for wsl.exe, whose distros are containers: `node main.ts FOLDER ARGUMENT…`, with its settings in FOLDER.
// It follows WSL's source, quirks included. Its -1 reaches a Linux parent as 255.
import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Containers } from "./containers.ts";
import { messages } from "./messages.ts";
import type { Settings } from "./settings.ts";

type Distro = Settings["distros"][number];

const [folder = "", ...args] = process.argv.slice(2);
const settings: Settings = JSON.parse(readFileSync(join(folder, "settings.json"), "utf8"));
const words = messages[settings.language];
const containers = new Containers(settings.dockerHost);
/** Exists while a distro is being stopped. WSL's service holds a lock then, for which other calls wait. */
const stopping = join(folder, "stopping");
const linuxPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

appendFileSync(join(folder, "calls"), `${JSON.stringify({ pid: process.pid, args })}\n`);
const code = await main();
await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write("", done))));
process.exit(code);

async function main(): Promise<number> {
  if (settings.hang === "all") return hang();
  if (settings.notInstalled) {
    await say(words.notInstalled);
    await text(process.stdin);
    return 1;
  }
  await serviceLock();
  // wsl.exe reads its own options from the raw command line, and leaves the quotes on.
  const line = args.map(quoteForWindows);
  if (line[0] === "--list" || line[0] === "-l") return list(line.slice(1));
  if (line[0] === "--shutdown") return stop(settings.distros);
  if (line[0] !== "--terminate" && line[0] !== "-t") return run(line);
  const distro = find(line[1]);
  return distro ? stop([distro]) : fail(words.notFound, "Wsl/Service/WSL_E_DISTRO_NOT_FOUND");
}

async function list(flags: string[]): Promise<number> {
  const has = (name: string) => flags.includes(name) || flags.includes(name.slice(1, 3));
  if ((has("--quiet") && has("--verbose")) || (has("--all") && has("--running"))) return fail(words.usage);
  const all = [];
  for (const distro of settings.distros) all.push({ ...distro, running: await isRunning(distro) });
  const shown = all.filter(({ running }) => running || !has("--running"));
  if (has("--quiet")) return say(...shown.map(({ name }) => name));
  if (all.length === 0) return fail(words.noDistros);
  const defaultName = all[0]?.name;
  if (!has("--verbose")) {
    if (shown.length === 0) return fail(words.noneRunning);
    const names = shown.map(({ name }) => (name === defaultName ? `${name} ${words.defaultSuffix}` : name));
    return say(words.listHeader, ...names);
  }
  const [nameTitle = "", stateTitle = "", versionTitle, on = "", off = ""] = (settings.old ? words : messages.en).table;
  const width = Math.max(4, ...all.map(({ name }) => name.length)) + 4;
  const rows = all.map(({ name, running, version = 2 }) => {
    return `${name === defaultName ? "*" : " "} ${name.padEnd(width)}${(running ? on : off).padEnd(16)}${version}`;
  });
  return say(`  ${nameTitle.padEnd(width)}${stateTitle.padEnd(16)}${versionTitle}`, ...rows);
}

async function stop(distros: Distro[]): Promise<number> {
  writeFileSync(stopping, "");
  try {
    for (const { container } of distros) if (container) await containers.stop(container);
  } finally {
    rmSync(stopping);
  }
  return 0;
}

async function run(line: string[]): Promise<number> {
  const options = new Map<string, string | undefined>();
  const names: Record<string, string> = { "--distribution": "-d", "--user": "-u", "-e": "--exec" };
  let next = 0;
  const option = () => names[line[next] ?? ""] ?? line[next] ?? "";
  for (; ["-d", "-u", "--cd"].includes(option()); next += 2) options.set(option(), line[next + 1]);
  if (option().startsWith("-") && !["--", "--exec"].includes(option())) return fail(words.usage);
  const rest = line.slice(option() === "--" ? next + 1 : next).join(" ");
  const command = option() === "--exec" ? ["exec", ...args.slice(next + 1)] : [rest ? "shell" : "login", rest];

  const distro = options.has("-d") ? find(options.get("-d")) : settings.distros[0];
  if (!distro && !options.has("-d")) return fail(words.noDistros);
  if (!distro) return fail(words.notFound, settings.old ? undefined : "Wsl/Service/WSL_E_DISTRO_NOT_FOUND");
  if (settings.hang) return hang();
  if (settings.startError || !distro.container) {
    return fail(words.failed, `Wsl/Service/CreateInstance/CreateVm/${settings.startError ?? "E_UNEXPECTED"}`);
  }
  if (process.env.WSL_DISABLE_WARNINGS !== "1") process.stderr.write(encode([`wsl: ${words.warning}`]));

  const start = options.get("--cd")?.replace(/^"(.*)"$/, "$1") ?? "/mnt/c/Windows/System32";
  const relay = ["perl", "/opt/wsl/relay.pl", options.get("-u") ?? distro.user ?? "root", start, ...command];
  const environment = [`WSL_DISTRO_NAME=${distro.name}`, `PATH=${linuxPath}:/mnt/c/Windows/System32`];
  for (const [name = ""] of (process.env.WSLENV ?? "").split(":").map((entry) => entry.split("/"))) {
    if (name in process.env) environment.push(`${name}=${process.env[name]}`);
  }
  const exitCode = await containers.copyItems(distro.container, relay, environment);
  if (exitCode === 67) return fail(words.userNotFound, "Wsl/WSL_E_USER_NOT_FOUND");
  if (exitCode === 87) return fail(words.failed, "Wsl/WSL_E_TTY_LIMIT");
  await serviceLock();
  // A channel that closes with no status.
  return exitCode === 137 && !(await isRunning(distro)) ? 1 : exitCode;
}

function find(name = ""): Distro | undefined {
  return settings.distros.find((distro) => distro.name.toLowerCase() === name.toLowerCase());
}

async function isRunning({ container }: Distro): Promise<boolean> {
  return container !== undefined && (await containers.isRunning(container));
}

async function serviceLock(): Promise<void> {
  while (existsSync(stopping)) await sleep(10);
}

/** Ends by itself in the end, so that a broken test leaves nothing behind. */
async function hang(): Promise<number> {
  await sleep(300_000);
  return -1;
}

/** Even fatal errors go to stdout. */
async function fail(sentence: string, path?: string): Promise<number> {
  await say(sentence, ...(path ? [`${words.errorCode}: ${path}`] : []));
  return -1;
}

/** Writes in pieces that split characters, as a pipe may. */
async function say(...lines: string[]): Promise<number> {
  const bytes = encode(lines);
  for (let start = 0; start < bytes.length; start += 37) {
    process.stdout.write(bytes.subarray(start, start + 37));
    await sleep(1);
  }
  return 0;
}

function encode(lines: string[]): Buffer {
  const encoding = process.env.WSL_UTF8 === "1" && !settings.old ? "utf8" : "utf16le";
  return Buffer.from(lines.map((line) => `${line}\r\n`).join(""), encoding);
}

/** As Node does when it makes a Windows command line. */
function quoteForWindows(argument: string): string {
  if (/^[^ \t"]+$/.test(argument)) return argument;
  return `"${argument.replace(/(\\*)"/g, '$1$1\\"').replace(/(\\+)$/, "$1$1")}"`;
}
