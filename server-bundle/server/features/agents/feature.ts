import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import type { agentsArea } from "#protocol/contract/agents.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import type { Feature, ServerContext } from "../../core/context.ts";
import { makeId } from "../../core/ids.ts";
import type { Terminals } from "../terminals/terminals.ts";
import { detailsFor, follow } from "./follow.ts";
import { Catalog } from "./presets/catalog.ts";
import { listPresets } from "./presets/programs.ts";
import { TerminalPresets } from "./presets/terminal-presets.ts";
import { hasProcess, toSession } from "./records.ts";
import { Sessions } from "./sessions.ts";

export function agentsFeature(context: ServerContext, terminals: Terminals): Feature<typeof agentsArea> {
  const { workspaces } = context;
  const catalog = new Catalog(context);
  const sessions = new Sessions(context, catalog);
  const terminalPresets = new TerminalPresets(context, terminals, catalog);
  const { records, timelines } = sessions;
  const idOf = (reference: string): string => records.find(reference).id;
  return {
    collections: {
      agents: () => records.all().map(toSession),
      agentPolicies: () => records.policies(),
      agentPresets: () => catalog.presets(),
      agentProviders: () => catalog.providers(),
    },
    work: () =>
      records
        .all()
        .filter(hasProcess)
        .map((record) => ({
          workspaceId: record.workspaceId,
          keeper: sessions.holderOf(record),
          description: `agent ${JSON.stringify(record.name)} (${record.status.state})`,
        })),
    async clearWorkspace(workspaceId) {
      await Promise.all(records.all(workspaceId).map(({ id }) => sessions.delete(id)));
      records.deletePolicy(workspaceId);
    },
    handlers: {
      async "agent.list"({ workspace }) {
        await sessions.reconcile();
        return records.all(workspace === undefined ? undefined : workspaces.find(workspace).id).map(toSession);
      },
      "agent.get"({ agent }, { device }) {
        const record = records.find(agent);
        return { session: toSession(record), details: detailsFor(device, record.status.details) };
      },
      "agent.create": async (request, { key }) => toSession(await sessions.create(request, key)),
      "agent.terminal": (request, { key }) => terminalPresets.start(request, key),
      async "agent.prompt"({ agent, text, files: named, images }, { key }) {
        if (!text.trim() && named.length + images.length === 0)
          throw new VibexError("invalid_input", "The prompt is empty.");
        const { id, workspaceId } = records.find(agent);
        const files = await Promise.all(named.map((file) => existing(workspaces.find(workspaceId).path, file)));
        const prompt = makeId("p", key);
        const { after } = await sessions.command(id, (keeper) =>
          keeper.call("agent.prompt", { id, prompt, text, files, images }),
        );
        return { agent: id, prompt, after };
      },
      async "agent.cancel"({ agent, prompt }) {
        const id = idOf(agent);
        await sessions.command(id, (keeper) => keeper.call("agent.cancel", { id, prompt }));
        return {};
      },
      async "agent.answer"({ agent, ...reply }, { key, device }) {
        const id = idOf(agent);
        const by = { id: device.id, name: device.name };
        await sessions.command(id, (keeper) => keeper.call("agent.answer", { id, ...reply, by, key }));
        return {};
      },
      async "agent.configure"({ agent, name, access, settings }) {
        const { id, name: oldName } = records.find(agent);
        if (name !== undefined && name !== oldName) records.requireFree(name);
        if (access !== undefined) await sessions.setAccess(id, access);
        if (Object.keys(settings).length > 0)
          await sessions.command(id, (keeper) => keeper.call("agent.configure", { id, settings }));
        return toSession(name === undefined ? records.find(id) : records.save({ ...records.find(id), name }));
      },
      async "agent.signIn"({ agent, method }, { key, signal }) {
        const { id, workspaceId } = records.find(agent);
        const { terminal } = await sessions.command(id, (keeper) =>
          keeper.call("agent.signIn", { id, method }, { signal }),
        );
        return { terminal: terminal ? await terminals.create({ ...terminal, workspace: workspaceId }, key) : null };
      },
      "agent.resume": async ({ agent }) => toSession(await sessions.resume(idOf(agent))),
      "agent.close": async ({ agent }) => toSession(await sessions.close(idOf(agent))),
      async "agent.delete"({ agent }, { isRepeat }) {
        try {
          await sessions.delete(idOf(agent));
        } catch (error) {
          if (!isRepeat || !hasCode(error, "agent_not_found")) throw error;
        }
        return {};
      },
      "agent.timeline": ({ agent, before, limit }) => timelines.page(idOf(agent), before, limit),
      "agent.image"({ agent, image: id }) {
        const image = timelines.image(idOf(agent), id);
        if (!image) throw new VibexError("invalid_input", "The session has no such image.");
        return image;
      },
      async "agent.policy.set"({ workspace, access }) {
        const { id } = workspaces.find(workspace);
        // Try every session even if one fails, so that a failure does not leave the others at a higher access level.
        const changes = await Promise.allSettled(
          records.all(id).map((record) => sessions.setAccess(record.id, access)),
        );
        records.setPolicy(id, access);
        const refused = changes.find((change) => change.status === "rejected");
        if (refused) throw VibexError.from(refused.reason);
        return {};
      },
      "agent.preset.list": () => listPresets(context, catalog),
      "agent.preset.get": ({ name }) => catalog.definition(name),
      "agent.preset.save": ({ name, definition }) => catalog.savePreset(name, definition),
      "agent.preset.delete": ({ name }, { isRepeat }) => catalog.deletePreset(name, isRepeat),
      "agent.provider.save": ({ name, ...change }) => catalog.saveProvider(name, change),
      "agent.provider.delete": ({ name }, { isRepeat }) => catalog.deleteProvider(name, isRepeat),
      "agent.follow": (request, stream, { device }) => follow(sessions, request, stream, device),
    },
  };
}

async function existing(workspace: string, file: string): Promise<string> {
  const path = resolve(workspace, file);
  if (await stat(path).catch(() => undefined)) return path;
  throw new VibexError("invalid_input", `${path} is not on the host.`, {
    next: "Name a file by its path in the workspace.",
  });
}
