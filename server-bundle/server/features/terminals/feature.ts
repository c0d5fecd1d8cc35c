import { Name, type ServerApi } from "#protocol/contract/declare.ts";
import type { Terminal, terminalsArea } from "#protocol/contract/terminals.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { INITIAL_CREDIT_BYTES } from "#protocol/limits.ts";
import { permits } from "#protocol/session/permission.ts";
import type { AttachInputOf, CalleeStream } from "#protocol/wire/api.ts";
import { copyItems } from "#protocol/wire/stream.ts";
import type { Audit } from "../../core/access/audit.ts";
import type { Device } from "../../core/access/devices.ts";
import type { Feature, ServerContext } from "../../core/context.ts";
import { requirePermission } from "../../core/dispatch.ts";
import type { Terminals } from "./terminals.ts";

type TerminalsApi = ServerApi<typeof terminalsArea>;

export function terminalsFeature(context: ServerContext, terminals: Terminals): Feature<typeof terminalsArea> {
  const { workspaces, audit } = context;
  return {
    collections: { terminals: () => terminals.records.all() },
    keepsAlive: () => terminals.hasUnreadScreen,
    work: () =>
      terminals.records
        .all()
        .filter(({ state }) => state === "running")
        .map((terminal) => ({
          workspaceId: terminal.workspaceId,
          keeper: terminals.holderOf(terminal),
          description: `terminal ${JSON.stringify(terminal.name)}${terminal.foreground ? ` (${terminal.foreground})` : ""}`,
        })),
    async clearWorkspace(workspaceId) {
      await Promise.all(terminals.records.all(workspaceId).map(({ id }) => terminals.close(id)));
    },
    handlers: {
      async "terminal.list"({ workspace }) {
        await terminals.reconcile();
        return terminals.records.all(workspace === undefined ? undefined : workspaces.find(workspace).id);
      },
      "terminal.create": (request, { key }) => terminals.create(request, key),
      async "terminal.send"({ text, generation, ...reference }, { key }) {
        const { terminal, keeper } = await terminals.locate(reference);
        requireNotStale(terminal);
        if (generation !== undefined && generation !== terminal.generation) throw new VibexError("terminal_restarted");
        if (terminal.state === "exited" || !keeper) {
          throw new VibexError("terminal_exited", `Terminal ${JSON.stringify(terminal.name)} has exited.`);
        }
        await keeper.call("terminal.send", { id: terminal.id, key, text });
        return {};
      },
      async "terminal.read"({ history, ...reference }) {
        const { terminal, keeper } = await terminals.locate(reference);
        requireNotStale(terminal);
        if (!keeper) throw new VibexError("terminal_exited", "The terminal's last screen is no longer held.");
        const { text } = await keeper.call("terminal.read", { id: terminal.id, history });
        return { terminal: terminals.find({ terminal: terminal.id }), text };
      },
      "terminal.rename": ({ name, ...reference }) => terminals.rename(terminals.find(reference), name),
      "terminal.restart": (reference, { key }) => terminals.restart(terminals.find(reference).id, key),
      async "terminal.close"(reference, { isRepeat }) {
        try {
          await terminals.close(terminals.find(reference).id);
        } catch (error) {
          if (!isRepeat || !hasCode(error, "terminal_not_found")) throw error;
        }
        return {};
      },
      "terminal.view": (request, stream, { device }) => view(terminals, audit, { request, stream, device }),
    },
  };
}

interface View {
  readonly request: AttachInputOf<TerminalsApi, "terminal.view">;
  readonly stream: CalleeStream<TerminalsApi, "terminal.view">;
  readonly device: Device;
}

async function view(terminals: Terminals, audit: Audit, { request, stream, device }: View): Promise<void> {
  const mayControl = permits(device.permission, "full-control");
  const mayCreate = request.create && mayControl && Name.safeParse(request.terminal).success;
  const opened = mayCreate ? await terminals.open(request, request.size) : undefined;
  const { terminal, keeper } = await terminals.locate(opened ? { terminal: opened.terminal.id } : request);
  const { id, name, generation } = terminal;
  const subject = { terminal: name, workspace: terminal.workspaceId };
  if (opened?.action) audit.record(device, opened.action, subject);
  if (terminal.state === "stale" || (request.generation ?? generation) !== generation) {
    await stream.send({ type: "ended", terminal });
    return;
  }
  using _use = keeper?.use();
  // A viewer that has only lost its link waits for the keeper, as one that stayed attached does.
  if (request.generation === undefined && keeper && !(await keeper.answers()) && !keeper.isGone)
    await keeper.requireAnswer();
  await stream.send({ type: "attached", terminal });
  if (!keeper) {
    await stream.send({ type: "ended", terminal });
    return;
  }

  // Use the smallest flow control window, because output that is buffered here delays the effect of a Ctrl-C.
  using keeperStream = keeper.caller.attach(
    "terminal.view",
    {
      id,
      viewer: `${device.id} ${request.viewer}`,
      offset: request.offset,
      ...(mayControl && { size: request.size, colours: request.colours }),
    },
    { window: INITIAL_CREDIT_BYTES },
  );
  const passInput = async (): Promise<void> => {
    let isAudited = false;
    for await (const { bytes, message } of stream) {
      if (message?.type !== "repaint") requirePermission(device, "full-control", "Typing in a terminal");
      const passed = bytes ? keeperStream.write(bytes) : keeperStream.send(message);
      if (bytes && !isAudited) audit.record(device, "terminal.input", subject);
      isAudited ||= bytes !== undefined;
      await passed;
    }
    await keeperStream.end();
  };
  stream.signal.addEventListener("abort", () => keeperStream.close());
  passInput().catch((error: unknown) => stream.close(VibexError.from(error)));
  try {
    if (!stream.signal.aborted) await copyItems(keeperStream, stream);
  } catch (error) {
    // If the keeper died, the reconciliation below marks the terminal stale.
    if (!keeper.isGone && !hasCode(error, "terminal_exited")) throw error;
  }
  if (stream.signal.aborted) return;
  const after = await terminals.settled(id);
  if (!after) throw new VibexError("terminal_not_found", `Terminal ${JSON.stringify(name)} was closed.`);
  await stream.send({ type: "ended", terminal: after });
}

function requireNotStale(terminal: Terminal): void {
  if (terminal.state !== "stale") return;
  throw new VibexError("terminal_stale", `Terminal ${JSON.stringify(terminal.name)} is stale: its process was lost.`);
}
