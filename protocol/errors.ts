import { agentErrors } from "./errors/agent.ts";
import { bundleErrors } from "./errors/bundle.ts";
import { desktopErrors } from "./errors/desktop.ts";
import { installErrors } from "./errors/install.ts";
import type { ErrorKind } from "./errors/kind.ts";
import { linkErrors } from "./errors/link.ts";
import { type Remedy, remedyText, type SpecialRemedyId, specialRemedies } from "./errors/remedies.ts";
import { runtimeErrors } from "./errors/runtime.ts";
import { transferErrors } from "./errors/transfer.ts";
import { upkeepErrors } from "./errors/upkeep.ts";
import { workspaceErrors } from "./errors/workspace.ts";
import { wslErrors } from "./errors/wsl.ts";

export const errorKinds = {
  ...linkErrors,
  ...wslErrors,
  ...bundleErrors,
  ...installErrors,
  ...runtimeErrors,
  ...upkeepErrors,
  ...workspaceErrors,
  ...transferErrors,
  ...agentErrors,
  ...desktopErrors,
};

export type ErrorCode = keyof typeof errorKinds;

/** An error as it appears on the wire and in `--json` output. */
export interface ErrorShape {
  /** A newer peer may send a code that this build does not know, so each error brings its own advice. */
  readonly code: string;
  readonly message: string;
  /** What to do next, worded for the command line. A view shows this if it has no wording of its own for the remedy. */
  readonly next: string;
  /** Absent if `next` is specific to this one error. Every view then shows `next` as it is. */
  readonly remedy?: Remedy;
  readonly retryable: boolean;
  /** Evidence, shown below the message: what a command printed, the end of a log, a list of files. */
  readonly detail?: string;
}

export interface VibexErrorOptions {
  /** Advice that is right in every view. Use a remedy for advice that names a command or a control. */
  readonly next?: string;
  readonly remedy?: Remedy<SpecialRemedyId | ErrorCode>;
  readonly retryable?: boolean;
  readonly detail?: string;
  readonly cause?: unknown;
}

export class VibexError extends Error implements ErrorShape {
  override readonly name = "VibexError";
  readonly code: ErrorCode;
  readonly next: string;
  readonly remedy: VibexErrorOptions["remedy"];
  readonly retryable: boolean;
  readonly detail?: string;

  constructor(code: ErrorCode, message?: string, options: VibexErrorOptions = {}) {
    const kind: ErrorKind = errorKinds[code] ?? errorKinds.internal;
    super(message ?? kind.meaning, { cause: options.cause });
    this.code = code;
    this.next = options.next ?? (options.remedy && remedyText(specialRemedies, options.remedy)) ?? kind.next;
    this.remedy = options.remedy ?? (this.next === kind.next ? { id: code } : undefined);
    this.retryable = options.retryable ?? kind.retryable ?? false;
    if (options.detail) this.detail = options.detail;
  }

  /** Converts any thrown value to a VibexError. */
  static from(thrown: unknown): VibexError {
    if (thrown instanceof VibexError) return thrown;
    const message = thrown instanceof Error ? thrown.message : String(thrown);
    if (hasCode(thrown, "ENOSPC", "EDQUOT", "SQLITE_FULL"))
      return new VibexError("disk_full", message, { cause: thrown });
    if (hasCode(thrown, "SQLITE_CORRUPT", "SQLITE_NOTADB"))
      return new VibexError("data_damaged", "The server's database is damaged.", { cause: thrown });
    if (hasCode(thrown, "EMFILE", "ENFILE", "ENOMEM"))
      return new VibexError("host_limit", `A limit of the system was reached: ${message}`, { cause: thrown });
    if (thrown instanceof Error && thrown.name === "AbortError") return new VibexError("cancelled");
    return new VibexError("internal", message, { cause: thrown });
  }

  static fromShape({ code, message, ...rest }: ErrorShape): VibexError {
    return new VibexError(code as ErrorCode, message, rest as VibexErrorOptions);
  }

  toJSON(): ErrorShape {
    const { code, message, next, remedy, retryable, detail } = this;
    return { code, message, next, remedy, retryable, detail };
  }
}

/** Whether something thrown has one of these codes: ours, the system's or SQLite's. */
export function hasCode(thrown: unknown, ...codes: readonly (ErrorCode | Uppercase<string>)[]): boolean {
  return (
    typeof thrown === "object" && thrown !== null && "code" in thrown && codes.some((code) => code === thrown.code)
  );
}
