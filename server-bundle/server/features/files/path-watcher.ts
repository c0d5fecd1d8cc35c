import { type FSWatcher, watch } from "node:fs";
import { stat, statfs } from "node:fs/promises";
import { basename, dirname } from "node:path";
import { Serially } from "#protocol/async/serially.ts";
import type { WatchEvent } from "#protocol/contract/files.ts";
import { hasCode } from "#protocol/errors.ts";
import { confine } from "./confine.ts";

/** Gathers a burst of changes into one event. */
const SETTLE_MS = 50;
const POLL_MS = 1_000;
/** Events can be lost on any file system, so every path is also polled this often. */
const CHECK_MS = 4_000;
/**
 * The limit on watches for the whole server. The user's other programs share the kernel's limit, which may be as low as
 * 8,192.
 */
const MAX_SYSTEM_WATCHES = 2048;

const WINDOWS = "This folder is on a Windows drive or another shared mount, which is slow and reports no changes.";
const NETWORK = "This folder is on a file system that does not report changes made elsewhere.";
const EXHAUSTED = "The host has no file watches to spare (fs.inotify.max_user_watches or max_user_instances).";
const OVER_BUDGET = `More than ${MAX_SYSTEM_WATCHES} paths are on display.`;

/** File systems whose change events cannot be relied on, by their magic numbers in statfs(2). */
const SILENT_FILE_SYSTEMS = new Map([
  [0x01021997, WINDOWS], // 9p, as WSL 2 mounts drives
  [0x6969, NETWORK], // NFS
  [0xff534d42, NETWORK], // CIFS
  [0xfe534d42, NETWORK], // SMB2
  [0x65735546, NETWORK], // FUSE, with sshfs and virtiofs
  [0x00c36400, NETWORK], // Ceph
]);

let systemWatches = 0;

/** The state of a path when it was last checked. */
interface PathState {
  /** The folder to watch for this path's events. For a file, `name` is its name in that folder. */
  readonly folder?: string;
  readonly name?: string;
  /** Changes when the watched folder is replaced or the path leads elsewhere. The watch must then be set up again. */
  readonly identity: string;
  readonly state: string;
}

interface Watched {
  seen: PathState;
  watcher?: FSWatcher;
  polling?: string;
}

/** Watches a set of files and folders, not recursively. It uses file system events where they work, and also polls. */
export class PathWatcher implements Disposable {
  readonly #root: string;
  readonly #send: (event: WatchEvent) => Promise<unknown>;
  readonly #watched = new Map<string, Watched>();
  readonly #signalled = new Set<string>();
  readonly #serially = new Serially();
  #settling: NodeJS.Timeout | undefined;
  #checking: NodeJS.Timeout | undefined;
  #polling: string | null = null;
  #disposed = false;

  constructor(root: string, send: (event: WatchEvent) => Promise<unknown>) {
    this.#root = root;
    this.#send = send;
  }

  /** Replaces the set. */
  watch(paths: readonly string[]): Promise<void> {
    return this.#serially.run("", async () => {
      for (const path of new Set(this.#watched.keys()).difference(new Set(paths))) this.#release(path);
      for (const path of paths)
        if (!this.#watched.has(path)) await this.#startWatching(path, await this.#inspect(path));
      await this.#announce(true);
      this.#scheduleCheck();
    });
  }

  [Symbol.dispose](): void {
    this.#disposed = true;
    clearTimeout(this.#settling);
    clearTimeout(this.#checking);
    for (const path of this.#watched.keys()) this.#release(path);
  }

  async #startWatching(path: string, seen: PathState): Promise<void> {
    const { folder, name } = seen;
    const type = folder && (await statfs(folder, { bigint: true }).catch(() => undefined))?.type;
    this.#release(path);
    if (this.#disposed) return;
    const watched: Watched = { seen, polling: SILENT_FILE_SYSTEMS.get(Number(BigInt.asUintN(32, type || 0n))) };
    this.#watched.set(path, watched);
    if (!folder) return;
    if (systemWatches >= MAX_SYSTEM_WATCHES) {
      watched.polling = OVER_BUDGET;
      return;
    }
    try {
      watched.watcher = watch(folder, { persistent: false }, (event, entry) => {
        if (name === undefined ? event === "rename" : entry === name) this.#signal(path);
      }).on("error", () => {});
      systemWatches++;
    } catch (error) {
      if (hasCode(error, "ENOSPC", "EMFILE")) watched.polling = EXHAUSTED;
    }
  }

  #release(path: string): void {
    const watcher = this.#watched.get(path)?.watcher;
    this.#watched.delete(path);
    watcher?.close();
    if (watcher) systemWatches--;
  }

  #signal(path: string): void {
    this.#signalled.add(path);
    this.#settling ??= setTimeout(() => {
      void this.#serially.run("", () => {
        const paths = [...this.#signalled];
        this.#signalled.clear();
        this.#settling = undefined;
        return this.#report(paths, true);
      });
    }, SETTLE_MS);
  }

  #scheduleCheck(): void {
    clearTimeout(this.#checking);
    if (this.#disposed) return;
    const check = async (): Promise<void> => {
      await this.#report([...this.#watched.keys()], false);
      this.#scheduleCheck();
    };
    this.#checking = setTimeout(() => void this.#serially.run("", check), this.#polling ? POLL_MS : CHECK_MS);
  }

  /** After an event, a path is reported even if its state looks the same, because timestamps are coarse. */
  async #report(paths: readonly string[], signalled: boolean): Promise<void> {
    const changed: string[] = [];
    for (const path of paths) {
      const watched = this.#watched.get(path);
      if (!watched) continue;
      const seen = await this.#inspect(path);
      const moved = seen.identity !== watched.seen.identity;
      if (signalled || moved || seen.state !== watched.seen.state) changed.push(path);
      if (moved) await this.#startWatching(path, seen);
      else watched.seen = seen;
    }
    await this.#announce(false);
    if (changed.length > 0) await this.#send({ type: "changed", paths: changed });
  }

  async #announce(always: boolean): Promise<void> {
    const reason = [...this.#watched.values()].find(({ polling }) => polling)?.polling;
    const polling = reason ? `${reason} It is checked every second instead.` : null;
    if (!always && polling === this.#polling) return;
    this.#polling = polling;
    await this.#send({ type: "watching", polling });
  }

  async #inspect(path: string): Promise<PathState> {
    const real = await confine(this.#root, path).catch(() => undefined);
    if (real === undefined) return { identity: "", state: "" };
    const stats = await stat(real).catch(() => undefined);
    const state = stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : "";
    // Saving often replaces a file, so it is watched through its folder.
    const [folder, name] = stats?.isDirectory() ? [real] : [dirname(real), basename(real)];
    const folderStats = name === undefined ? stats : await stat(folder).catch(() => undefined);
    return { folder, name, state, identity: `${folderStats?.ino} ${folderStats?.birthtimeMs} ${folder}/${name ?? ""}` };
  }
}
