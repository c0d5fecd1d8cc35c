import { readlinkSync } from "node:fs";
import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { type IPty, spawn } from "node-pty";
import { type ProcessEntry, readProcess } from "#node-common/processes/process-table.ts";
import { Serially } from "#protocol/async/serially.ts";
import type { TerminalSize } from "#protocol/contract/terminals.ts";
import { VibexError } from "#protocol/errors.ts";
import { LEAVE_ALTERNATE_SCREEN, RESET_MODES } from "#protocol/terminals/modes.ts";
import { hangUp } from "../../host/hang-up.ts";
import type { KeptTerminal, TerminalLaunch } from "../../keeper-api/terminals.ts";
import { collectGarbageSoon } from "../collect-garbage.ts";
import { spawnWithRaisedOomScore } from "../host-memory.ts";
import type { ParserPool } from "../parsers/parser-pool.ts";
import { ptyMasters } from "../spawn-child.ts";
import type { MemoryBudget } from "./memory-budget.ts";
import { OutputFilter } from "./output-filter.ts";
import { OutputLog } from "./output-log.ts";
import { PtyBrake } from "./pty-brake.ts";
import { PtyInput } from "./pty-input.ts";
import { Screen } from "./screen.ts";
import { unreadOutput } from "./unread-output.ts";

const DEFAULT_SIZE = { cols: 80, rows: 24 };
/** How long after output the working folder and the foreground program are checked. */
const OBSERVE_DELAY_MS = 100;
/** After this long with no output, a terminal compresses its log and releases spare memory. */
const QUIET_MS = 1_000;
/** The server stays up this long if a terminal has ended and nobody has read its last screen. */
const UNREAD_LIFE_MS = 72 * 3_600_000;
const SHELLS = /^-?((ba|z|fi|da|a|k|mk|t?c)?sh|nu|pwsh|busybox)$/;

/** What node-pty's Unix terminal has beyond its published types. */
interface UnixPty extends IPty {
  readonly fd: number;
  on(event: "end" | "close", listener: () => void): void;
}

/** One log is compressed at a time, so that many quiet terminals do not hold up a keystroke. */
const packing = new Serially();

/** What all the terminals of a keeper share. */
export interface TerminalServices {
  readonly parsers: ParserPool;
  readonly memory: MemoryBudget;
  readonly onChange: (kept: KeptTerminal) => void;
}

export interface Watcher {
  /** There is new output, or the terminal has ended. */
  wake(): void;
  sizeChanged(): void;
  /** What the viewer shows is no longer what the host has. */
  repaint(): void;
}

/** A PTY, its process, and the screen that it has drawn. */
export class LiveTerminal {
  readonly launch: TerminalLaunch;
  readonly screen: Screen;
  readonly log = new OutputLog();
  readonly input: PtyInput;
  /** By viewer id. */
  readonly viewers = new Map<string, Watcher & Disposable>();
  sizeOwner: string | undefined;
  readonly #pty: UnixPty;
  readonly #filter = new OutputFilter();
  readonly #services: TerminalServices;
  readonly #exited = Promise.withResolvers<void>();
  #exitCode: number | null = null;
  #unreadUntil = 0;
  #isClosing = false;
  #isForgotten = false;
  #quiet: NodeJS.Timeout | undefined;
  #cwd: string;
  #observed = "";
  #observation: NodeJS.Timeout | undefined;

  constructor(launch: TerminalLaunch, services: TerminalServices) {
    const { file, args, cwd, env, size = DEFAULT_SIZE } = launch;
    this.launch = launch;
    this.#services = services;
    this.#cwd = cwd;
    try {
      this.#pty = spawnWithRaisedOomScore(() =>
        spawn(file, args, { ...size, cwd, env, name: "xterm-256color" }),
      ) as UnixPty;
    } catch (cause) {
      throw new VibexError("terminal_limit", `The host could not open a PTY: ${VibexError.from(cause).message}`);
    }
    this.input = new PtyInput(this.#pty.fd);
    const brake = new PtyBrake(this.#pty);
    const { parsers, memory } = services;
    this.screen = new Screen(size, parsers, {
      reply: (text) => this.input.answer(Buffer.from(text)),
      isHostBacklogged: () => memory.isBacklogged,
      setPaused: (isPaused) => brake.set(isPaused),
      parsed: () => memory.enforce(),
      wasReset: () => {
        for (const watcher of this.viewers.values()) watcher.repaint();
      },
    });
    memory.terminals.add(this);
    ptyMasters.add(this.#pty);
    this.#pty.on("close", () => {
      ptyMasters.delete(this.#pty);
      this.input.close();
    });
    this.#pty.on("end", () => this.#output(unreadOutput(this.#pty.fd)));
    this.#pty.onData((text) => this.#output(text));
    this.#pty.onExit(({ exitCode, signal }) => this.#exit(signal ? 128 + signal : exitCode));
  }

  get isRunning(): boolean {
    return this.#exitCode === null;
  }

  get isUnread(): boolean {
    return Date.now() < this.#unreadUntil;
  }

  describe(): KeptTerminal {
    const { id, generation, label } = this.launch;
    const { pid } = this.#pty;
    const leader = this.isRunning ? readProcess(pid) : undefined;
    try {
      if (leader) this.#cwd = readlinkSync(`/proc/${pid}/cwd`).replace(/ \(deleted\)$/, "");
    } catch {
      // A set-uid program hides its working folder, so keep the last one seen.
    }
    const foreground = this.#foreground(leader);
    return { id, generation, label, pid, exitCode: this.#exitCode, cwd: this.#cwd, foreground, unread: this.isUnread };
  }

  markSeen(): void {
    if (!this.isUnread) return;
    this.#unreadUntil = 0;
    this.#report();
  }

  /** One viewer owns the size at a time: the last to attach, resize or type. */
  takeSize(viewer: string, size: TerminalSize): void {
    const isSame = size.cols === this.screen.size.cols && size.rows === this.screen.size.rows;
    if (isSame && this.sizeOwner === viewer) return;
    this.sizeOwner = viewer;
    if (!isSame) {
      this.screen.resize(size);
      if (this.input.isOpen) this.#pty.resize(size.cols, size.rows);
    }
    for (const watcher of this.viewers.values()) watcher.sizeChanged();
  }

  resetModes(): void {
    this.#output(LEAVE_ALTERNATE_SCREEN + RESET_MODES);
  }

  async close(): Promise<void> {
    this.#isClosing = true;
    this.#unreadUntil = 0;
    if (this.isRunning) await hangUp(this.#pty.pid, this.#exited.promise);
  }

  viewerLeft(): void {
    if (this.viewers.size > 0) return;
    if (this.#isForgotten) this.forget();
    else if (this.isRunning) this.screen.prepareSnapshot();
  }

  /** Frees the terminal's memory, as soon as its viewers have read its last output. */
  forget(): void {
    this.#isForgotten = true;
    if (this.viewers.size > 0) return;
    clearTimeout(this.#quiet);
    this.#services.memory.terminals.delete(this);
    this.screen[Symbol.dispose]();
    this.log.clear();
    collectGarbageSoon("work ended");
  }

  #foreground(leader: ProcessEntry | undefined): string | null {
    if (!this.isRunning) return null;
    // macOS has no /proc, so a running shell script looks like a shell at its prompt there.
    const name =
      process.platform === "darwin" ? this.#pty.process : leader && readProcess(leader.foregroundGroup)?.name;
    const isAtPrompt = SHELLS.test(name ?? "") && (!leader || leader.foregroundGroup === leader.pid);
    return name && !isAtPrompt ? name : null;
  }

  #output(chunk: string): void {
    const { forScreen, forViewers, hasQuery } = this.#filter.push(chunk);
    this.log.append(forViewers);
    this.screen.write(forScreen, hasQuery);
    for (const watcher of this.viewers.values()) watcher.wake();
    this.#services.memory.noteOutput(chunk.length);
    this.#observation ??= setTimeout(() => this.#report(), OBSERVE_DELAY_MS);
  }

  #exit(exitCode: number): void {
    this.#exitCode = exitCode;
    this.input.close();
    if (this.viewers.size === 0 && !this.#isClosing) this.#unreadUntil = Date.now() + UNREAD_LIFE_MS;
    this.#report();
    this.#exited.resolve();
    for (const watcher of this.viewers.values()) watcher.wake();
  }

  #report(): void {
    clearTimeout(this.#observation);
    this.#observation = undefined;
    this.#quiet = this.#quiet?.refresh() ?? setTimeout(() => this.#tidy(), QUIET_MS);
    const kept = this.describe();
    const observed = JSON.stringify([kept.exitCode, kept.cwd, kept.foreground, kept.unread]);
    if (observed !== this.#observed) this.#services.onChange(kept);
    this.#observed = observed;
  }

  #tidy(): void {
    this.screen.tidy();
    const { end } = this.log;
    void packing.run("log", async () => {
      while (this.log.end === end && this.log.packOnePiece()) await yieldToEventLoop();
      collectGarbageSoon("output stopped");
    });
  }
}
