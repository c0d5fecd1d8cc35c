import * as z from "zod";
import { type BridgeApi, bridgeContract } from "#desktop/bridge/contract.ts";
import type { Discovery } from "#desktop/bridge/views.ts";
import { listHosts } from "#orchestrator/hosts/host-list.ts";
import { VibexError } from "#protocol/errors.ts";
import type { Handlers } from "#protocol/wire/api.ts";
import { type Call, lookUp, serve } from "#protocol/wire/callee.ts";
import type { Transport } from "#protocol/wire/transport.ts";
import type { Wire } from "#protocol/wire/wire.ts";
import type { Desktop } from "./desktop.ts";
import { attachRemote, callRemote } from "./remote.ts";
import { watchApp } from "./watch-app.ts";

/** Serves the bridge to one window. The caller must already have authenticated that window. */
export function serveWindow(desktop: Desktop, transport: Transport): Wire {
  const handlers = handlersFor(desktop);
  return serve(transport, {
    call({ method, input }, call) {
      const declared = lookUp<{ input: z.ZodType }>(bridgeContract.methods, method);
      return lookUp<(input: unknown, call: Call) => unknown>(handlers, method)(check(declared.input, input), call);
    },
    attach(name, input, stream) {
      const declared = lookUp<{ input: z.ZodType; up: z.ZodType }>(bridgeContract.attachments, name);
      stream.validate = (message) => check(declared.up, message);
      return lookUp<(input: unknown, stream: unknown) => unknown>(handlers, name)(check(declared.input, input), stream);
    },
  });
}

function handlersFor(desktop: Desktop): Handlers<BridgeApi, Call> {
  const upkeep = () => import("./upkeep.ts");
  const backups = () => import("./backups.ts");
  const reports = () => import("./reports.ts");
  const done = async (work: unknown) => {
    await work;
    return {};
  };
  return {
    "hosts.discover": () => discover(desktop),
    "hosts.wake": () => done(desktop.wake()),
    "host.connect": async ({ host, pair }) => ({ host: await desktop.connect(host, { pair }) }),
    "host.disconnect": ({ host }) => done(desktop.disconnect(host)),
    "host.remove": ({ host }) => done(desktop.remove(host)),
    "host.installation": async ({ host }) => (await upkeep()).describeInstallation(desktop.host(host)),
    "host.upgrade": async ({ host }, call) => (await upkeep()).upgrade(desktop.host(host), call),
    "host.rollback": async ({ host }, call) => (await upkeep()).rollback(desktop.host(host), call),
    "host.restart": async ({ host }, call) => (await upkeep()).restart(desktop.host(host), call),
    "host.pin": async ({ host, pinned }) => done((await upkeep()).setPinned(desktop.host(host), pinned)),
    "host.diagnostics": async ({ host }) => (await reports()).diagnostics(desktop.host(host)),
    "host.examine": async ({ host }, call) => (await reports()).examine(desktop.host(host), call),
    async "host.uninstall"({ host, purge }, call) {
      const summary = await (await upkeep()).uninstall(desktop.host(host), purge, call);
      await desktop.remove(host);
      return summary;
    },
    "backup.list": async ({ host }, call) => (await backups()).listBackups(desktop.host(host), call),
    "backup.make": async ({ host }, call) => (await backups()).makeBackup(desktop.host(host), call),
    "backup.restore": async ({ host, name }, call) => (await backups()).restoreBackup(desktop.host(host), name, call),
    "question.answer": ({ id, answer }) => done(desktop.questions.answer(id, answer)),
    "forward.open": ({ host, port, localPort }) => desktop.host(host).openForward(port, localPort),
    "forward.close": ({ host, port }) => done(desktop.host(host).closeForward(port)),
    "storage.get": async ({ key }) => ({ value: await desktop.storage.get(`window ${key}`) }),
    "storage.set": ({ key, value }) => done(desktop.storage.set(`window ${key}`, value)),
    "remote.call": ({ host, name, input }, call) => callRemote(desktop.host(host), name, input, call),
    "app.watch": (_input, stream) => watchApp(desktop, stream),
    "remote.attach": (request, stream) => attachRemote(desktop.host(request.host), request, stream),
  };
}

async function discover({ options }: Desktop): Promise<Discovery> {
  const { hosts, problems } = await listHosts(options);
  return {
    candidates: hosts.map(({ name, provider, runtime, state }) => ({
      host: name,
      kind: provider.kind,
      detail: [provider.title, state, runtime && `server ${runtime.version}`].filter(Boolean).join(" · "),
    })),
    problems: problems.map((problem) => problem.toJSON()),
  };
}

function check(schema: z.ZodType, value: unknown): unknown {
  const result = schema.safeParse(value);
  if (!result.success) throw new VibexError("invalid_input", z.prettifyError(result.error));
  return result.data;
}
