import { inflateSync } from "fflate/browser";
import type { Terminal, TerminalSize, ViewerRequest } from "#protocol/contract/terminals.ts";
import type { RemoteApi } from "#protocol/contract.ts";
import { VibexError } from "#protocol/errors.ts";
import { SNAPSHOT_LANE } from "#protocol/terminals/modes.ts";
import type { CallerStream } from "#protocol/wire/api.ts";
import { encodeText, joinBytes } from "#protocol/wire/frames.ts";
import { sleep } from "../async/sleep.ts";
import type { Remote } from "../remote.ts";

/**
 * How much output may be buffered for a slow display. A Ctrl-C shows its effect only after all of it has been drawn.
 */
const OUTPUT_WINDOW_BYTES = 512 * 1024;
/** `write` makes its caller wait while more input than this is unconfirmed by the terminal. */
const MAX_UNCONFIRMED_BYTES = 1024 * 1024;
const FLUSH_TIMEOUT_MS = 2_000;

export interface TerminalRequest extends Pick<ViewerRequest, "size" | "colours"> {
  readonly terminal: string;
  readonly workspace?: string;
  /** Opens a shell if there is no such terminal, or if its shell has exited. */
  readonly create?: boolean;
  /** Overrides `OUTPUT_WINDOW_BYTES`. */
  readonly windowBytes?: number;
}

/** Where a terminal is shown. Returning a promise holds further output back until it settles. */
export interface TerminalDisplay {
  /** Always ends between characters and between escape sequences. */
  output(bytes: Uint8Array): unknown;
  /** Text that repaints the whole screen. With `history`, the scrollback comes first. */
  snapshot(text: Uint8Array, history: boolean): unknown;
  /** Called for each attachment, so also after a reconnect or a restart. */
  attached?(terminal: Terminal): void;
  /** `yours` is false while another viewer's size applies. */
  resized?(size: TerminalSize, yours: boolean): unknown;
}

/** One viewer of a terminal, across drops: output resumes where it stopped, and input arrives exactly once. */
export class TerminalSession implements Disposable {
  /** Resolves with the record once the terminal has exited or gone stale. Rejects with `cancelled` on disposal. */
  readonly ended: Promise<Terminal>;
  readonly #remote: Remote;
  readonly #windowBytes: number;
  readonly #display: TerminalDisplay;
  readonly #stop = new AbortController();
  readonly #viewer = crypto.randomUUID();
  #request: TerminalRequest;
  #generation: number | undefined;
  #outputOffset: number | undefined;
  /** The current attachment. It is set only once the host has said how much of our input it has received. */
  #stream: CallerStream<RemoteApi, "terminal.view"> | undefined;
  #unconfirmed: Uint8Array[] = [];
  #unconfirmedBytes = 0;
  #confirmedOffset = 0;
  #room = Promise.withResolvers<void>();
  #wantsRepaint = false;

  constructor(
    remote: Remote,
    { windowBytes = OUTPUT_WINDOW_BYTES, ...request }: TerminalRequest,
    display: TerminalDisplay,
  ) {
    this.#remote = remote;
    this.#windowBytes = windowBytes;
    this.#request = request;
    this.#display = display;
    this.ended = this.#run();
    this.ended.then(
      () => this[Symbol.dispose](),
      () => this[Symbol.dispose](),
    );
  }

  /** Sends input. What is typed while the link is down is delivered when it is back. */
  async write(input: Uint8Array | string): Promise<void> {
    const bytes = typeof input === "string" ? encodeText(input) : input;
    if (bytes.length === 0 || this.#stop.signal.aborted || !this.#remote.mayControl) return;
    this.#unconfirmed.push(bytes);
    this.#unconfirmedBytes += bytes.length;
    void this.#stream?.write(bytes);
    while (this.#unconfirmedBytes > MAX_UNCONFIRMED_BYTES && !this.#stop.signal.aborted) await this.#room.promise;
  }

  resize(size: TerminalSize): void {
    this.#request = { ...this.#request, size };
    if (this.#remote.mayControl) void this.#stream?.send({ type: "resize", size });
  }

  /** Asks the host to repaint the visible screen, now or once the link is back. */
  repaint(): void {
    this.#wantsRepaint = !this.#stream;
    void this.#stream?.send({ type: "repaint" });
  }

  /** Clears modes that a killed program left set, here and on the host. */
  resetModes(): void {
    if (this.#remote.mayControl) void this.#stream?.send({ type: "reset" });
  }

  /**
   * Ends the input, before detaching. Returns false if the host has not confirmed all of it within `FLUSH_TIMEOUT_MS`.
   */
  async flush(): Promise<boolean> {
    const done = new AbortController();
    const timedOut = sleep(FLUSH_TIMEOUT_MS, done.signal).then(() => true);
    if (this.#unconfirmedBytes > 0) void this.#stream?.end();
    while (this.#unconfirmedBytes > 0 && this.#stream && !this.#stop.signal.aborted) {
      if (await Promise.race([this.#room.promise, timedOut])) break;
    }
    done.abort();
    return this.#unconfirmedBytes === 0;
  }

  /** Detaches. The terminal keeps running. */
  [Symbol.dispose](): void {
    this.#stop.abort();
    this.#room.resolve();
  }

  async #run(): Promise<Terminal> {
    for (;;) {
      const terminal = await this.#remote.follow("terminal.view", {
        signal: this.#stop.signal,
        window: this.#windowBytes,
        input: () => ({
          ...this.#request,
          viewer: this.#viewer,
          generation: this.#generation,
          offset: this.#outputOffset,
        }),
        use: (stream) =>
          this.#view(stream).finally(() => {
            this.#stream = undefined;
          }),
      });
      if (terminal.state !== "running") return terminal;
      // The terminal was restarted. Drop the input that was typed for the old process.
      this.#confirm(this.#confirmedOffset + this.#unconfirmedBytes);
      this.#confirmedOffset = 0;
      this.#generation = this.#outputOffset = undefined;
    }
  }

  async #view(stream: CallerStream<RemoteApi, "terminal.view">): Promise<Terminal> {
    const sizeAsked = this.#request.size;
    let snapshot: { offset: number | null; history: boolean } | undefined;
    for await (const { bytes, lane, message } of stream) {
      if (bytes && lane === SNAPSHOT_LANE) {
        this.#outputOffset = snapshot?.offset ?? undefined;
        await this.#display.snapshot(inflateSync(bytes), snapshot?.history ?? false);
      } else if (bytes) {
        this.#outputOffset = (this.#outputOffset ?? 0) + bytes.length;
        await this.#display.output(bytes);
      } else if (message.type === "snapshot") snapshot = message;
      else if (message.type === "size") await this.#display.resized?.(message.size, message.yours);
      else if (message.type === "ended") return message.terminal;
      else if (message.type === "attached") {
        this.#request = { ...this.#request, terminal: message.terminal.id, workspace: undefined, create: false };
        this.#generation = message.terminal.generation;
        this.#display.attached?.(message.terminal);
      } else if (message.type === "input") {
        this.#confirm(message.offset);
        if (!this.#stream) this.#resume(stream, sizeAsked);
      }
    }
    throw new VibexError("internal", "The terminal's stream ended without saying why.");
  }

  #resume(stream: CallerStream<RemoteApi, "terminal.view">, sizeAsked: TerminalSize | undefined): void {
    const { size } = this.#request;
    this.#stream = stream;
    if (size && size !== sizeAsked) this.resize(size);
    if (this.#wantsRepaint) this.repaint();
    if (this.#unconfirmedBytes > 0 && this.#remote.mayControl) void stream.write(joinBytes(this.#unconfirmed));
  }

  #confirm(offset: number): void {
    const rest = joinBytes(this.#unconfirmed).subarray(Math.max(0, offset - this.#confirmedOffset));
    this.#unconfirmed = [rest];
    this.#unconfirmedBytes = rest.length;
    this.#confirmedOffset = offset;
    this.#room.resolve();
    this.#room = Promise.withResolvers();
  }
}
