import { EventEmitter } from "node:events";
import { join, resolve } from "node:path";
import * as z from "zod";
import type { HostSettings } from "#orchestrator/hosts/host-profile.ts";
import { parseTarget, type Target } from "#orchestrator/hosts/targets.ts";
import { clientPaths } from "#orchestrator/package/client-paths.ts";
import { VibexError } from "#protocol/errors.ts";
import { Host } from "./host.ts";
import { Questions } from "./questions.ts";
import { Storage } from "./storage.ts";

export type DesktopOptions = Omit<HostSettings, "prompter">;

const SavedHosts = z.array(z.object({ id: z.string(), kind: z.string(), connect: z.boolean() }));
type SavedHosts = z.infer<typeof SavedHosts>;

const DEFAULT_HOSTS: SavedHosts = process.platform === "win32" ? [] : [{ id: "local", kind: "local", connect: true }];

/**
 * The app's state outside its windows: the user's hosts, their connections, and the questions that logins are asking.
 */
export class Desktop extends EventEmitter<{ change: [] }> implements AsyncDisposable {
  readonly options: DesktopOptions;
  readonly hosts = new Map<string, Host>();
  readonly questions = new Questions(() => this.emit("change"));
  readonly storage: Storage;
  /**
   * The storage key of the host list. Each ssh config has its own list, because an alias can mean another host there.
   */
  readonly #hostsKey: string;

  /** Loads the saved hosts, and reconnects to those that were connected last time. */
  static async open(options: DesktopOptions): Promise<Desktop> {
    const desktop = new Desktop(options);
    for (const { target, connect } of parseSaved(await desktop.storage.get(desktop.#hostsKey))) {
      const host = desktop.#add(target);
      if (connect) host.connect();
    }
    return desktop;
  }

  private constructor(options: DesktopOptions) {
    super();
    this.setMaxListeners(0);
    this.options = options;
    this.storage = new Storage(join(clientPaths(options.home).home, "desktop"));
    this.#hostsKey = `hosts ${options.configFile ? resolve(options.configFile) : ""}`;
  }

  host(id: string): Host {
    const host = this.hosts.get(id);
    if (!host) throw new VibexError("host_not_connected", `${id} is not one of the app's hosts.`);
    return host;
  }

  /** Adds the host if it is new, starts to connect, and returns the host's id. */
  async connect(text: string, options: { pair?: boolean }): Promise<string> {
    const target = await parseTarget(text).resolve();
    const id = target.key;
    (this.hosts.get(id) ?? this.#add(target)).connect(options);
    await this.#save();
    return id;
  }

  async disconnect(id: string): Promise<void> {
    await this.host(id).disconnect();
    await this.#save();
  }

  /** Takes a host off the list. It stays paired, and nothing on it changes. */
  async remove(id: string): Promise<void> {
    const host = this.host(id);
    this.hosts.delete(id);
    await host.disconnect();
    await this.#save();
  }

  /**
   * Checks every connection now. After sleep or a change of network, the heartbeat would be slow to find a dead link.
   */
  wake(): void {
    for (const host of this.hosts.values()) host.reprobe();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([...this.hosts.values(), this.storage].map((owned) => owned[Symbol.asyncDispose]()));
  }

  #add(target: Target): Host {
    const host = new Host(target, {
      settings: this.options,
      questions: this.questions,
      changed: () => this.emit("change"),
      // Saved as disconnected, so that the next start does not ask again.
      declined: () => void this.#save().catch(() => {}),
    });
    this.hosts.set(target.key, host);
    return host;
  }

  #save(): Promise<void> {
    const saved: SavedHosts = [...this.hosts.values()].map(({ view: { id, kind, phase } }) => ({
      id,
      kind,
      connect: phase !== "disconnected",
    }));
    return this.storage.set(this.#hostsKey, JSON.stringify(saved));
  }
}

/** The list is only a convenience, so a damaged one does not keep the app from opening. */
function parseSaved(text: string | null): { target: Target; connect: boolean }[] {
  const withTargets = (hosts: SavedHosts) => hosts.map(({ id, connect }) => ({ target: parseTarget(id), connect }));
  try {
    return withTargets(text === null ? DEFAULT_HOSTS : SavedHosts.parse(JSON.parse(text)));
  } catch {
    return withTargets(DEFAULT_HOSTS);
  }
}
