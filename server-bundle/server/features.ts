import type { Area, ServerApi } from "#protocol/contract/declare.ts";
import type { Contract } from "#protocol/contract.ts";
import type { Handlers } from "#protocol/wire/api.ts";
import { agentsFeature } from "./agents/feature.ts";
import type { CallContext, Feature, ServerContext } from "./context.ts";
import { filesFeature } from "./files/feature.ts";
import { gitFeature } from "./git/feature.ts";
import { runtimeFeature } from "./runtime-feature.ts";
import { sshAgentFeature } from "./ssh-agent/feature.ts";
import { terminalsFeature } from "./terminals/feature.ts";
import { transferFeature } from "./transfer/feature.ts";
import { upkeepFeature } from "./upkeep/feature.ts";
import { workspacesFeature } from "./workspaces/feature.ts";

export type AllHandlers = Handlers<ServerApi<Contract>, CallContext>;

export interface Features {
  readonly all: readonly Omit<Feature<Area>, "handlers">[];
  readonly handlers: AllHandlers;
}

/** A method or attachment of the contract that has no handler here does not compile. */
export function createFeatures(context: ServerContext): Features {
  const runtime = runtimeFeature(context, () => all.flatMap(({ collections }) => Object.entries(collections)));
  const terminals = terminalsFeature(context);
  const workspaces = workspacesFeature(context);
  const files = filesFeature(context);
  const git = gitFeature(context);
  const transfer = transferFeature(context);
  const agents = agentsFeature(context);
  const upkeep = upkeepFeature(context);
  const sshAgent = sshAgentFeature(context);
  const all: Features["all"] = [runtime, agents, terminals, workspaces, files, git, transfer, upkeep, sshAgent];
  return {
    all,
    handlers: {
      ...runtime.handlers,
      ...terminals.handlers,
      ...workspaces.handlers,
      ...files.handlers,
      ...git.handlers,
      ...transfer.handlers,
      ...agents.handlers,
      ...upkeep.handlers,
      ...sshAgent.handlers,
    },
  };
}
