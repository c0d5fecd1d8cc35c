import { styleText } from "node:util";
import { type Progress, STEP_LABELS } from "#client/connection/progress.ts";
import { printable } from "#node-common/printable.ts";

/** Nothing is shown for work that finishes within this time, to avoid flicker. */
const SHOW_DELAY_MS = 250;
const FRAME_MS = 80;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const BAR_WIDTH = 20;

export interface ByteProgress {
  readonly done: number;
  readonly total: number;
}

/**
 * A progress line on stderr that is erased afterwards. The prompt library's spinner is not used, because it takes over
 * stdin and would swallow what the user types ahead.
 */
export class StatusLine {
  /** Set while something else has the terminal. */
  isSuspended = false;
  #text = "";
  #lastPrintedStep = "";
  #timer: NodeJS.Timeout | undefined;
  #isDrawn = false;

  /** Shows a label, if stderr is a terminal. `bytes` adds a progress bar. */
  show(label: string, bytes?: ByteProgress): void {
    if (!process.stderr.isTTY || this.isSuspended) return;
    this.#text = printable(label).replaceAll("\n", " ") + (bytes ? `  ${bar(bytes)}` : "");
    this.#timer ??= setTimeout(() => this.#draw(), SHOW_DELAY_MS).unref();
  }

  /**
   * Shows a step of connecting. If stderr is not a terminal and `printIfPiped` is set, each new step is printed as a
   * line.
   */
  step({ step, detail, bytes }: Progress, printIfPiped = true): void {
    const label = STEP_LABELS[step] + (detail ? `: ${detail}` : "");
    this.show(label, bytes);
    if (process.stderr.isTTY || !printIfPiped || label === this.#lastPrintedStep) return;
    this.#lastPrintedStep = label;
    process.stderr.write(`${label}${bytes ? ` (${formatBytes(bytes.total)})` : ""}\n`);
  }

  clear(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#isDrawn) process.stderr.write("\r\x1b[K");
    this.#isDrawn = false;
  }

  #draw(): void {
    const frame = SPINNER[Math.floor(performance.now() / FRAME_MS) % SPINNER.length] ?? "";
    const text = this.#text.slice(0, (process.stderr.columns || 80) - 3);
    process.stderr.write(`\r${styleText("cyan", frame, { stream: process.stderr })} ${text}\x1b[K`);
    this.#isDrawn = true;
    this.#timer = setTimeout(() => this.#draw(), FRAME_MS).unref();
  }
}

function bar({ done, total }: ByteProgress): string {
  const filled = Math.round(BAR_WIDTH * Math.min(1, total > 0 ? done / total : 1));
  return `${"█".repeat(filled).padEnd(BAR_WIDTH, "░")} ${formatBytes(done)} of ${formatBytes(total)}`;
}

export function formatBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${(bytes / 1000 ** power).toFixed(power > 0 ? 1 : 0)} ${["B", "kB", "MB", "GB"][power]}`;
}
