import { setTimeout as sleep } from "node:timers/promises";
import type { TerminalSize, ViewerDown, ViewerRequest, ViewerUp } from "#protocol/contract/terminals.ts";
import { VibexError } from "#protocol/errors.ts";
import { SNAPSHOT_LANE } from "#protocol/terminals/modes.ts";
import type { Stream } from "#protocol/wire/stream.ts";
import type { LiveTerminal, Watcher } from "./live-terminal.ts";

/** After a piece this large more is likely on its way, and is given a moment to gather. */
const BURST_BYTES = 512;
const GATHER_MS = 5;
const GATHER_BYTES = 16 * 1024;
/** A viewer that has fallen behind a flood sees the screen this often, until less than this comes in between. */
const GLIMPSE_INTERVAL_MS = 25;
const CALM_BYTES = 8 * 1024;
/** Whoever presses Ctrl-C this far behind wants to see its effect, not the backlog. */
const IMPATIENT_BYTES = 64 * 1024;
const CONFIRM_INPUT_BYTES = 4096;
const CTRL_C = 3;
const FOCUS_LOST = Buffer.from("\x1b[O");

/** One attachment to a terminal. It reads the output log at its own pace, so it never holds the program up. */
export class Viewer implements Watcher, Disposable {
  readonly #terminal: LiveTerminal;
  readonly #stream: Stream<ViewerDown, ViewerUp>;
  readonly #id: string;
  #size: TerminalSize | undefined;
  #offset: number;
  #owed: "nothing" | "screen" | "history" | "glimpses";
  #wake: (() => void) | undefined;

  constructor(terminal: LiveTerminal, request: ViewerRequest, stream: Stream<ViewerDown, ViewerUp>) {
    this.#terminal = terminal;
    this.#stream = stream;
    this.#id = request.viewer;
    this.#size = request.size;
    this.#offset = request.offset ?? terminal.log.end;
    this.#owed = request.offset !== undefined && terminal.log.has(request.offset) ? "nothing" : "history";
    terminal.screen.colours = request.colours ?? terminal.screen.colours;
  }

  async run(): Promise<void> {
    const terminal = this.#terminal;
    const isResuming = this.#owed === "nothing";
    // Its earlier attachment may still be open, on a link that the server does not yet know is dead.
    terminal.viewers.get(this.#id)?.[Symbol.dispose]();
    // Coming back from a drop is no reason to take the size from someone who is working.
    if (!isResuming || !terminal.viewers.has(terminal.sizeOwner ?? "")) this.#takeSize();
    terminal.viewers.set(this.#id, this);
    this.#stream.signal.addEventListener("abort", () => this.wake(), { once: true });
    void this.#stream.send({ type: "input", offset: terminal.input.offsetOf(this.#id) });
    this.sizeChanged();
    this.#receive().catch((error: unknown) => this.#stream.close(VibexError.from(error)));
    try {
      await this.#deliver();
    } finally {
      if (terminal.viewers.get(this.#id) === this) terminal.viewers.delete(this.#id);
      terminal.viewerLeft();
    }
  }

  wake(): void {
    this.#wake?.();
  }

  repaint(): void {
    if (this.#owed === "nothing") this.#owed = "screen";
    this.wake();
  }

  sizeChanged(): void {
    const { screen, sizeOwner } = this.#terminal;
    void this.#stream.send({ type: "size", size: screen.size, yours: sizeOwner === this.#id });
  }

  [Symbol.dispose](): void {
    this.#stream.close(new VibexError("connection_lost", "The viewer attached again."));
  }

  async #deliver(): Promise<void> {
    const { log } = this.#terminal;
    while (!this.#stream.signal.aborted) {
      if (this.#owed === "glimpses" || !log.has(this.#offset)) await this.#followFlood();
      else if (this.#owed === "history" || (this.#owed === "screen" && this.#offset === log.end)) {
        const history = this.#owed === "history";
        this.#owed = "nothing";
        await this.#sendSnapshot(history);
      } else if (this.#offset < log.end) {
        const piece = log.read(this.#offset);
        this.#offset += piece.length;
        await this.#stream.write(piece);
        if (piece.length >= BURST_BYTES && log.end - this.#offset < GATHER_BYTES) await sleep(GATHER_MS);
      } else if (this.#terminal.isRunning) {
        await new Promise<void>((resolve) => {
          this.#wake = resolve;
        });
      } else return this.#terminal.markSeen();
    }
  }

  async #followFlood(): Promise<void> {
    const { log, screen } = this.#terminal;
    const sendGlimpse = async (): Promise<void> => {
      this.#offset = log.end;
      const glimpse = await screen.glimpse();
      void this.#stream.send({ type: "snapshot", offset: null, history: false });
      await this.#stream.write(glimpse, SNAPSHOT_LANE);
    };
    do {
      await sendGlimpse();
      await sleep(GLIMPSE_INTERVAL_MS);
    } while (log.end - this.#offset >= CALM_BYTES && !this.#stream.signal.aborted);
    // The end of the flood first: the history takes longer to make and to send.
    if (this.#offset < log.end) await sendGlimpse();
    this.#owed = "history";
  }

  async #sendSnapshot(history: boolean): Promise<void> {
    const { log, screen } = this.#terminal;
    const { size } = screen;
    const offset = log.end;
    const snapshot = await screen.snapshot(history);
    // It was painted for the size that the terminal had when it was asked for.
    if (screen.size !== size) return this.#sendSnapshot(history);
    this.#offset = offset;
    void this.#stream.send({ type: "snapshot", offset, history });
    await this.#stream.write(snapshot, SNAPSHOT_LANE);
  }

  async #receive(): Promise<void> {
    const { input, log } = this.#terminal;
    let confirmed = input.offsetOf(this.#id);
    for await (const { bytes, message } of this.#stream) {
      if (this.#stream.signal.aborted) return;
      if (!bytes) {
        this.#obey(message);
        continue;
      }
      if (this.#terminal.sizeOwner !== this.#id && !FOCUS_LOST.equals(bytes)) this.#takeSize();
      if (log.end - this.#offset > IMPATIENT_BYTES && bytes.includes(CTRL_C)) this.#owed = "glimpses";
      await input.write(this.#id, bytes);
      if (input.offsetOf(this.#id) - confirmed < CONFIRM_INPUT_BYTES) continue;
      confirmed = input.offsetOf(this.#id);
      void this.#stream.send({ type: "input", offset: confirmed });
    }
    void this.#stream.send({ type: "input", offset: input.offsetOf(this.#id) });
  }

  #obey(message: ViewerUp): void {
    if (message.type === "repaint") this.repaint();
    else if (message.type === "reset") this.#terminal.resetModes();
    else if (message.type === "resize") {
      this.#size = message.size;
      this.#takeSize();
    }
  }

  #takeSize(): void {
    if (!this.#size) return;
    const { screen, sizeOwner } = this.#terminal;
    // What this viewer shows was drawn for another viewer's size.
    const differs = screen.size.cols !== this.#size.cols || screen.size.rows !== this.#size.rows;
    if (differs && sizeOwner !== this.#id) this.repaint();
    this.#terminal.takeSize(this.#id, this.#size);
  }
}
