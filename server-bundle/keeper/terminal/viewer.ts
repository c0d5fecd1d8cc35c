import { setTimeout as sleep } from "node:timers/promises";
import type { TerminalSize, ViewerDown, ViewerRequest, ViewerUp } from "#protocol/contract/terminals.ts";
import { VibexError } from "#protocol/errors.ts";
import { SNAPSHOT_LANE } from "#protocol/terminals/modes.ts";
import type { Stream } from "#protocol/wire/stream.ts";
import type { LiveTerminal, Watcher } from "./live-terminal.ts";

/** After a piece of output this large, more is likely to follow, so the viewer waits briefly and sends it together. */
const BURST_BYTES = 512;
const GATHER_MS = 5;
const GATHER_BYTES = 16 * 1024;
/**
 * A viewer that has fallen behind a flood gets a preview this often, until less than `FLOOD_END_BYTES` arrives between
 * two.
 */
const PREVIEW_INTERVAL_MS = 25;
const FLOOD_END_BYTES = 8 * 1024;
/** If a viewer is this far behind when its user presses Ctrl-C, it skips ahead, so that the effect shows at once. */
const SKIP_ON_CTRL_C_BYTES = 64 * 1024;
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
  /** What the viewer must be sent to bring it back in step with the terminal. */
  #pendingSync: "none" | "screen" | "history" | "previews";
  #wake: (() => void) | undefined;

  constructor(terminal: LiveTerminal, request: ViewerRequest, stream: Stream<ViewerDown, ViewerUp>) {
    this.#terminal = terminal;
    this.#stream = stream;
    this.#id = request.viewer;
    this.#size = request.size;
    this.#offset = request.offset ?? terminal.log.end;
    this.#pendingSync = request.offset !== undefined && terminal.log.has(request.offset) ? "none" : "history";
    terminal.screen.colours = request.colours ?? terminal.screen.colours;
  }

  async run(): Promise<void> {
    const terminal = this.#terminal;
    const isResuming = this.#pendingSync === "none";
    // Its earlier attachment may still be open, on a link that the server does not yet know is dead.
    terminal.viewers.get(this.#id)?.[Symbol.dispose]();
    // A viewer that only reconnects does not take the size from another viewer that is still attached.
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
    if (this.#pendingSync === "none") this.#pendingSync = "screen";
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
      if (this.#pendingSync === "previews" || !log.has(this.#offset)) await this.#followFlood();
      else if (this.#pendingSync === "history" || (this.#pendingSync === "screen" && this.#offset === log.end)) {
        const history = this.#pendingSync === "history";
        this.#pendingSync = "none";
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
    const sendPreview = async (): Promise<void> => {
      this.#offset = log.end;
      const preview = await screen.preview();
      void this.#stream.send({ type: "snapshot", offset: null, history: false });
      await this.#stream.write(preview, SNAPSHOT_LANE);
    };
    do {
      await sendPreview();
      await sleep(PREVIEW_INTERVAL_MS);
    } while (log.end - this.#offset >= FLOOD_END_BYTES && !this.#stream.signal.aborted);
    // Show the end of the flood first, as the history takes longer to build and to send.
    if (this.#offset < log.end) await sendPreview();
    this.#pendingSync = "history";
  }

  async #sendSnapshot(history: boolean): Promise<void> {
    const { log, screen } = this.#terminal;
    const { size } = screen;
    const offset = log.end;
    const snapshot = await screen.snapshot(history);
    // The terminal was resized meanwhile, so this snapshot has the old size.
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
        this.#handleMessage(message);
        continue;
      }
      if (this.#terminal.sizeOwner !== this.#id && !FOCUS_LOST.equals(bytes)) this.#takeSize();
      if (log.end - this.#offset > SKIP_ON_CTRL_C_BYTES && bytes.includes(CTRL_C)) this.#pendingSync = "previews";
      await input.write(this.#id, bytes);
      if (input.offsetOf(this.#id) - confirmed < CONFIRM_INPUT_BYTES) continue;
      confirmed = input.offsetOf(this.#id);
      void this.#stream.send({ type: "input", offset: confirmed });
    }
    void this.#stream.send({ type: "input", offset: input.offsetOf(this.#id) });
  }

  #handleMessage(message: ViewerUp): void {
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
