import type { IPty } from "node-pty";
import { readProcess, signalProcess } from "#node-common/processes/process-table.ts";

/**
 * How often to check whether the program has exited. This must be well under 200 ms, after which node-pty closes the
 * PTY even if output is unread.
 */
const EXIT_POLL_MS = 50;

/**
 * Pauses reading from a PTY, so that its program blocks once the PTY is full. Reading resumes when the program exits,
 * so its last output is not lost.
 */
export class PtyBrake {
  readonly #pty: IPty;
  #exitPoll: NodeJS.Timeout | undefined;
  #hasExited = false;

  constructor(pty: IPty) {
    this.#pty = pty;
  }

  set(isOn: boolean): void {
    if ((isOn && !this.#hasExited) === (this.#exitPoll !== undefined)) return;
    if (this.#exitPoll) {
      clearInterval(this.#exitPoll);
      this.#exitPoll = undefined;
      return this.#pty.resume();
    }
    this.#pty.pause();
    const releaseIfExited = (): void => {
      // A set-uid program cannot be signalled, and macOS has no /proc.
      this.#hasExited = !signalProcess(this.#pty.pid, 0) && !readProcess(this.#pty.pid);
      if (this.#hasExited) this.set(false);
    };
    this.#exitPoll = setInterval(releaseIfExited, EXIT_POLL_MS);
    releaseIfExited();
  }
}
