import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readProcess, signalProcess } from "../../process-table.ts";

const KILL_AFTER_MS = 2_000;

export function endGroup(leader: number): void {
  if (signalProcess(-leader, "SIGHUP")) setTimeout(() => signalProcess(-leader, "SIGKILL"), KILL_AFTER_MS);
}

/** Notes the commands that run, so that those of a server that was killed do not go on unseen. */
export class ProcessGroups {
  readonly #folder: string;

  constructor(runDir: string) {
    this.#folder = join(runDir, "commands");
    mkdirSync(this.#folder, { recursive: true });
    for (const name of readdirSync(this.#folder)) {
      const leader = Number.parseInt(name, 10);
      if (name === nameOf(leader)) endGroup(leader);
      rmSync(join(this.#folder, name));
    }
  }

  note(leader: number): Disposable {
    const name = nameOf(leader);
    const path = join(this.#folder, name ?? "gone");
    try {
      writeFileSync(path, "");
    } catch {
      // The command may be the one that makes room on the disk.
    }
    return { [Symbol.dispose]: () => rmSync(path, { force: true }) };
  }
}

/** With its start, since the id alone may be another process's by now. */
function nameOf(pid: number): string | undefined {
  const entry = readProcess(pid);
  return entry && `${pid}-${entry.startedAt}`;
}
