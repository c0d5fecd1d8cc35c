import { VibexError } from "#protocol/errors.ts";
import { whenAborted } from "#protocol/wire/stream.ts";
import type { KeptTerminal, TerminalKeeperApi } from "../../keeper-api/terminals.ts";
import type { Holding } from "../holding.ts";
import { TERMINAL_MEMORY_BYTES } from "../host-memory.ts";
import type { ParserPool } from "../parsers/parser-pool.ts";
import { LiveTerminal } from "./live-terminal.ts";
import { MemoryBudget } from "./memory-budget.ts";
import { Viewer } from "./viewer.ts";

const MAX_RUNNING_TERMINALS = 500;
/** The last screens of this many ended terminals are kept. */
const MAX_ENDED_TERMINALS = 50;

export function holdTerminals(parsers: ParserPool): Holding<TerminalKeeperApi> {
  const terminals = new Map<string, LiveTerminal>();
  const watchers = new Set<(kept: KeptTerminal) => unknown>();
  const services = {
    parsers,
    memory: new MemoryBudget(TERMINAL_MEMORY_BYTES),
    onChange(kept: KeptTerminal) {
      for (const watcher of watchers) watcher(kept);
    },
  };
  const withState = (running: boolean): LiveTerminal[] =>
    [...terminals.values()].filter((terminal) => terminal.isRunning === running);

  function find(id: string): LiveTerminal {
    const terminal = terminals.get(id);
    if (!terminal) throw new VibexError("terminal_exited", "The terminal's last screen is no longer held.");
    return terminal;
  }

  function forget(terminal: LiveTerminal): void {
    if (terminals.get(terminal.launch.id) === terminal) terminals.delete(terminal.launch.id);
    terminal.forget();
  }

  return {
    holdsWork: () => [...terminals.values()].some((terminal) => terminal.isRunning || terminal.isUnread),
    async endAll() {
      await Promise.all([...terminals.values()].map((terminal) => terminal.close()));
    },
    handlers: {
      "terminal.list": () => [...terminals.values()].map((terminal) => terminal.describe()),
      async "terminal.launch"(launch) {
        const previous = terminals.get(launch.id);
        const isDone = (): boolean => terminals.get(launch.id)?.launch.label.key === launch.label.key;
        if (previous && !isDone()) await previous.close();
        if (isDone()) return find(launch.id).describe();
        if (withState(true).length >= MAX_RUNNING_TERMINALS) {
          throw new VibexError("terminal_limit", `A host runs at most ${MAX_RUNNING_TERMINALS} terminals.`);
        }
        const terminal = new LiveTerminal({ ...launch, size: launch.size ?? previous?.screen.size }, services);
        previous?.forget();
        terminals.set(launch.id, terminal);
        for (const ended of withState(false).slice(0, -MAX_ENDED_TERMINALS)) forget(ended);
        return terminal.describe();
      },
      "terminal.send"({ id, key, text }) {
        find(id).input.writeOnce(key, Buffer.from(text));
        return {};
      },
      async "terminal.read"({ id, history }) {
        const terminal = find(id);
        const text = await terminal.screen.text(history);
        terminal.markSeen();
        return { kept: terminal.describe(), text };
      },
      async "terminal.close"({ id }) {
        const terminal = terminals.get(id);
        await terminal?.close();
        if (terminal) forget(terminal);
        return {};
      },
      "terminal.view": (request, stream) => new Viewer(find(request.id), request, stream).run(),
      async "terminal.watch"(_input, stream) {
        const watcher = (kept: KeptTerminal): unknown => stream.send(kept);
        watchers.add(watcher);
        await whenAborted(stream.signal);
        watchers.delete(watcher);
      },
    },
  };
}
