import { setTimeout as sleep } from "node:timers/promises";
import { VibexError } from "#protocol/errors.ts";
import { whenAborted } from "#protocol/wire/stream.ts";
import type { Layout } from "../../host/layout.ts";
import type { CommandKeeperApi, KeptCommand } from "../../keeper-api/commands.ts";
import type { Holding } from "../holding.ts";
import { LiveCommand } from "./live-command.ts";

/**
 * How long the keeper waits for its commands to end. A process of another user, or one stuck in the kernel, must not
 * keep it from exiting.
 */
const END_MS = 4_000;

export function holdCommands(layout: Layout): Holding<CommandKeeperApi> {
  const commands = new Map<string, LiveCommand>();
  const watchers = new Set<() => unknown>();
  const list = (): KeptCommand[] =>
    [...commands.values()].map(({ launch: { id, workspaceId, program } }) => ({ id, workspaceId, program }));
  const announce = (): void => {
    for (const watcher of watchers) watcher();
  };

  return {
    holdsWork: () => commands.size > 0,
    async endAll() {
      const running = [...commands.values()];
      for (const command of running) command.end(new VibexError("server_stopped"));
      await Promise.race([Promise.all(running.map(({ ended }) => ended)), sleep(END_MS)]);
    },
    handlers: {
      "command.list": list,
      "command.launch"(launch) {
        if (commands.has(launch.id)) return {};
        const command = new LiveCommand(layout, launch);
        commands.set(launch.id, command);
        announce();
        void command.ended.then(() => {
          commands.delete(launch.id);
          announce();
        });
        return {};
      },
      async "command.carry"({ id, isResuming }, stream) {
        const command = commands.get(id);
        if (!command?.isOpen) throw new VibexError("command_lost");
        await command.carry(stream, isResuming);
      },
      async "command.watch"(_input, stream) {
        const watcher = (): unknown => stream.send(list());
        watchers.add(watcher);
        await whenAborted(stream.signal);
        watchers.delete(watcher);
      },
    },
  };
}
