import type { ChildProcessByStdio } from "node:child_process";
import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { readProcess, residentBytes } from "#node-common/processes/process-table.ts";
import { VibexError } from "#protocol/errors.ts";
import { Caller } from "#protocol/wire/caller.ts";
import { socketTransport } from "#protocol/wire/transport.ts";
import { pipeSocket } from "../../host/pipe-socket.ts";
import { userEnvironment } from "../../host/user-environment.ts";
import type { ParserApi } from "../../parser/api.ts";
import { spawnChild } from "../spawn-child.ts";

const MIB = 2 ** 20;
const WATCH_INTERVAL_MS = 25;
/** A wall-clock limit. It covers a parser that is stopped or starved of CPU, and systems with no /proc. */
const WALL_CLOCK_LIMIT_MS = 10_000;
/** A parser this large is replaced between jobs, so that earlier jobs' garbage does not add up. */
const REPLACE_AT_BYTES = 128 * MIB;
/** If the kernel kills a parser that has grown this much in one job, the job is taken to be the cause. */
const SUSPECT_GROWTH_BYTES = 48 * MIB;

export type Parser = Caller<ParserApi>;

export interface Budget {
  /** Processor time, so that a busy host does not make a job look slow. */
  readonly cpuMs: number;
  /** How much the parser may grow. */
  readonly memoryBytes: number;
}

type ParserChild = ChildProcessByStdio<Writable, Readable, null>;

/** One parser process. The keeper measures it from outside, and kills it when a job breaks its budget. */
export class ParserProcess implements Disposable {
  readonly #child: ParserChild;
  readonly #caller: Parser;
  readonly #exited: Promise<NodeJS.Signals | null>;

  constructor(child: ParserChild) {
    this.#child = child;
    this.#caller = new Caller<ParserApi>(socketTransport(pipeSocket(child.stdout, child.stdin)));
    this.#exited = new Promise((resolve) => child.on("exit", (_code, signal) => resolve(signal)));
  }

  /** `command` is a program and its arguments. */
  static async start([file = "", ...args]: readonly string[]): Promise<ParserProcess> {
    const options = { cwd: "/", env: userEnvironment(), stdio: ["pipe", "pipe", "inherit"] } as const;
    const parser = new ParserProcess(spawnChild<ParserChild>(file, args, options));
    await once(parser.#child, "spawn");
    using _timer = setTimeout(() => parser[Symbol.dispose](), WALL_CLOCK_LIMIT_MS);
    await parser.#caller.call("ready", {});
    return parser;
  }

  get isUsable(): boolean {
    return !this.#caller.wire.reason;
  }

  /** Throws `over_budget` if the job is at fault, and `connection_lost` if the parser was lost for another reason. */
  async run<Result>(budget: Budget, job: (parser: Parser) => Promise<Result>): Promise<Result> {
    const pid = Number(this.#child.pid);
    const before = readProcess(pid);
    const bytesBefore = residentBytes(pid);
    const startedAt = performance.now();
    let growth = 0;
    let broken: "time" | "memory" | undefined;
    using _watch = setInterval(() => {
      const now = readProcess(pid);
      const isLate = performance.now() - startedAt > WALL_CLOCK_LIMIT_MS + budget.cpuMs;
      growth = Math.max(growth, residentBytes(pid) - bytesBefore);
      if (growth > budget.memoryBytes) broken = "memory";
      else if (before ? now && now.cpuMs - before.cpuMs > budget.cpuMs : isLate) broken = "time";
      if (broken || isLate) this[Symbol.dispose]();
    }, WATCH_INTERVAL_MS);
    try {
      return await job(this.#caller);
    } catch (error) {
      if (this.isUsable) throw error;
      this.#child.kill("SIGKILL");
      // V8 aborts when it cannot allocate.
      const signal = await this.#exited;
      if (signal === "SIGABRT" || signal === "SIGTRAP" || growth > SUSPECT_GROWTH_BYTES) broken ??= "memory";
      throw broken ? new VibexError("over_budget", `It took too much ${broken}.`) : new VibexError("connection_lost");
    } finally {
      if (residentBytes(pid) > REPLACE_AT_BYTES) this[Symbol.dispose]();
    }
  }

  [Symbol.dispose](): void {
    this.#child.kill("SIGKILL");
    this.#caller.wire.close();
  }
}
