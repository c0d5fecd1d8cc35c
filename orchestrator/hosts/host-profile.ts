import { resolve } from "node:path";
import { VibexError } from "#protocol/errors.ts";
import type { LinkOptions, Prompter } from "#tunnels/link.ts";
import type { Target } from "#tunnels/target.ts";
import type { Installation } from "../install/provision.ts";
import { type ClientPaths, clientPaths } from "../package/client-paths.ts";
import { type HostKey, type HostRecord, HostStore, type KnownServer } from "./host-store.ts";

export interface HostSettings {
  /** The ssh config to use in place of the user's own. */
  readonly configFile?: string;
  /** Where this client keeps its state, in place of `VIBEX_HOME`. */
  readonly home?: string;
  /** Where the server is installed on the host. It is remembered for later connections. */
  readonly installDir?: string;
  readonly transport?: LinkOptions["transport"];
  /** Without one, a question fails with `answer_needed`. */
  readonly prompter?: Prompter;
}

const cannotAsk: Prompter = {
  trustHostKey: ({ host, fingerprint }) =>
    Promise.reject(new VibexError("answer_needed", `The key of ${host} is not known yet: ${fingerprint}`)),
  ask: ({ host, prompt }) => Promise.reject(new VibexError("answer_needed", `${host} asks: ${prompt}`)),
  notice: () => {},
};

/** One host as this client knows it: how to reach it, and what was found there last time. */
export class HostProfile {
  readonly target: Target;
  readonly key: HostKey;
  readonly paths: ClientPaths;
  readonly store: HostStore;
  readonly linkOptions: LinkOptions;
  #installDir: string | undefined;

  static async resolve(given: Target, settings: HostSettings): Promise<HostProfile> {
    const target = await given.resolve();
    const profile = new HostProfile(target, settings);
    if (settings.installDir) profile.#installDir = await target.hostPath(settings.installDir);
    return profile;
  }

  private constructor(target: Target, { configFile: given, home, transport, prompter = cannotAsk }: HostSettings) {
    const configFile = given && resolve(given);
    this.target = target;
    this.key = { target: target.key, configFile: target.provider.readsSshConfig ? configFile : undefined };
    this.paths = clientPaths(home);
    this.store = new HostStore(this.paths.home);
    this.linkOptions = { configFile, transport, prompter, secrets: new Map() };
  }

  get installDir(): string | undefined {
    return this.#installDir ?? this.record?.installDir;
  }

  /** What was stored at the last connection. Undefined if the user has now named a different install folder. */
  get record(): HostRecord | undefined {
    const record = this.store.read(this.key);
    return (this.#installDir ?? record?.installDir) === record?.installDir ? record : undefined;
  }

  async remember(server: KnownServer): Promise<void> {
    const record: HostRecord = { ...this.key, installDir: this.installDir, server };
    if (JSON.stringify(record) !== JSON.stringify(this.record)) await this.store.write(record);
  }
}

export function knownServerOf({ status, machine, launcher }: Installation): KnownServer {
  const { publicKey, serverId, version, socket } = status;
  return { publicKey, serverId, version, machine, launcher, socket };
}
