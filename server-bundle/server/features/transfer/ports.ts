import { readdir, readFile, readlink } from "node:fs/promises";
import { SocketAddress } from "node:net";
import { setTimeout } from "node:timers/promises";
import { readProcess } from "#node-common/processes/process-table.ts";
import type { ListeningPort } from "#protocol/contract/transfer.ts";
import type { Stream } from "#protocol/wire/stream.ts";

const SCAN_MS = 1_500;
const LISTEN_STATE = "0A";
const REACHED_BY_LOOPBACK = ["0.0.0.0", "127.0.0.1", "::", "::1", "::ffff:127.0.0.1", "::ffff:0.0.0.0"];

interface Listener {
  readonly address: string;
  readonly port: number;
  readonly inode: string;
}

export async function watchPorts(
  scanner: PortScanner,
  stream: Stream<{ type: "ports"; ports: ListeningPort[] }>,
): Promise<void> {
  for (let sent = ""; ; await setTimeout(SCAN_MS, undefined, { signal: stream.signal })) {
    const ports = await scanner.scan();
    if (JSON.stringify(ports) !== sent) await stream.send({ type: "ports", ports });
    sent = JSON.stringify(ports);
  }
}

/** Finds the account's listening sockets in Linux's /proc. Elsewhere there are none. */
export class PortScanner {
  /** By socket inode. Finding an owner means reading every descriptor of every process, so it is done once. */
  #owners = new Map<string, number | undefined>();

  async scan(): Promise<ListeningPort[]> {
    const listeners = (await Promise.all(["tcp", "tcp6"].map(readListeners))).flat();
    const isKnown = ({ inode }: Listener): boolean => {
      const pid = this.#owners.get(inode);
      return pid === undefined ? this.#owners.has(inode) : readProcess(pid) !== undefined;
    };
    const owners = listeners.every(isKnown) ? this.#owners : await findOwners(listeners);
    this.#owners = owners;
    return [...Map.groupBy(listeners, ({ port }) => port)]
      .map(([port, sockets]) => {
        const addresses = [...new Set(sockets.map(({ address }) => address))];
        const pid = sockets.map(({ inode }) => owners.get(inode)).find(Boolean) ?? null;
        const forwardable = addresses.some((address) => REACHED_BY_LOOPBACK.includes(address));
        return { port, addresses, forwardable, pid, process: (pid && readProcess(pid)?.name) || null };
      })
      .sort((a, b) => a.port - b.port);
  }
}

async function readListeners(table: string): Promise<Listener[]> {
  const text = await readFile(`/proc/net/${table}`, "latin1").catch(() => "");
  return text.split("\n").flatMap((line) => {
    if (!line.includes(` ${LISTEN_STATE} `)) return [];
    const [, local = "", , state, , , , user, , inode = ""] = line.trim().split(/\s+/);
    if (state !== LISTEN_STATE || Number(user) !== process.getuid?.()) return [];
    const [address = "", port = ""] = local.split(":");
    return [{ address: readAddress(address), port: Number.parseInt(port, 16), inode }];
  });
}

/** The kernel prints each 32-bit word in the machine's order, which is little-endian on every supported one. */
function readAddress(hex: string): string {
  const bytes = Buffer.from(hex, "hex").swap32();
  if (bytes.length === 4) return bytes.join(".");
  return new SocketAddress({ family: "ipv6", address: bytes.toString("hex").replace(/(.{4})(?!$)/g, "$1:") }).address;
}

async function findOwners(listeners: readonly Listener[]): Promise<Map<string, number | undefined>> {
  const owners = new Map<string, number | undefined>(listeners.map(({ inode }) => [inode, undefined]));
  for (const pid of (await readdir("/proc")).map(Number).filter(Boolean)) {
    const descriptors = await readdir(`/proc/${pid}/fd`).catch(() => []);
    for (const descriptor of descriptors) {
      const target = await readlink(`/proc/${pid}/fd/${descriptor}`).catch(() => "");
      const inode = /^socket:\[(\d+)\]$/.exec(target)?.[1];
      if (inode && owners.has(inode) && !owners.get(inode)) owners.set(inode, pid);
    }
    if ([...owners.values()].every(Boolean)) break;
  }
  return owners;
}
