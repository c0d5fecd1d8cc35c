import type * as z from "zod";
import { agentsArea } from "./contract/agents.ts";
import type { Area, ClientApi } from "./contract/declare.ts";
import { filesArea } from "./contract/files.ts";
import { gitArea } from "./contract/git.ts";
import { runtimeArea } from "./contract/runtime.ts";
import { sshAgentArea } from "./contract/ssh-agent.ts";
import { terminalsArea } from "./contract/terminals.ts";
import { transferArea } from "./contract/transfer.ts";
import { upkeepArea } from "./contract/upkeep.ts";
import { workspacesArea } from "./contract/workspaces.ts";

const areas = [
  runtimeArea,
  terminalsArea,
  workspacesArea,
  filesArea,
  gitArea,
  transferArea,
  agentsArea,
  upkeepArea,
  sshAgentArea,
] as const;

type Intersection<List> = List extends readonly [infer First, ...infer Rest] ? First & Intersection<Rest> : unknown;
type Merged = Intersection<typeof areas>;

function merge<Part extends keyof Area>(part: Part): Merged[Part] {
  return Object.assign({}, ...areas.map((area) => area[part])) as Merged[Part];
}

/** Remote v2. The client's types, the server's dispatch and checks, the desktop bridge and the reference derive from it. */
export const contract = {
  methods: merge("methods"),
  attachments: merge("attachments"),
  collections: merge("collections"),
};
export type Contract = typeof contract;

export type RemoteApi = ClientApi<Contract>;

export type Entities = { [Name in keyof Contract["collections"]]: z.output<Contract["collections"][Name]> };
export type CollectionName = keyof Entities;

/** The events, by name. A client ignores names and collections that it does not know. */
export interface RemoteEvents {
  "entity.changed": { collection: string; entity: { id: string } };
  "entity.removed": { collection: string; id: string };
}
