import type { TerminalSize, ViewerDown, ViewerRequest, ViewerUp } from "#protocol/contract/terminals.ts";

/**
 * What the server needs to recreate a terminal's record, if it crashes before writing it or is restored from a backup.
 */
export interface TerminalLabel {
  readonly name: string;
  readonly workspaceId: string;
  readonly command: string[] | null;
  readonly createdAt: number;
  /** The idempotency key of the call that started this generation. */
  readonly key: string;
}

export interface TerminalLaunch {
  readonly id: string;
  readonly generation: number;
  readonly label: TerminalLabel;
  readonly file: string;
  readonly args: string[];
  readonly cwd: string;
  readonly env: Record<string, string>;
  readonly size?: TerminalSize;
}

export interface KeptTerminal {
  readonly id: string;
  readonly generation: number;
  readonly label: TerminalLabel;
  readonly pid: number;
  /** Null while it runs. */
  readonly exitCode: number | null;
  readonly cwd: string;
  readonly foreground: string | null;
  /** It has exited, and nobody has seen its last screen. */
  readonly unread: boolean;
}

export interface TerminalKeeperApi {
  readonly methods: {
    "terminal.list": { input: object; output: KeptTerminal[] };
    /** Ends an earlier generation first. Starts nothing if this key has been seen. */
    "terminal.launch": { input: TerminalLaunch; output: KeptTerminal };
    "terminal.send": { input: { id: string; key: string; text: string }; output: object };
    "terminal.read": { input: { id: string; history: number }; output: { kept: KeptTerminal; text: string } };
    "terminal.close": { input: { id: string }; output: object };
  };
  readonly attachments: {
    /** Ends without an error once the viewer has all the output of a terminal that has ended. */
    "terminal.view": { input: ViewerRequest & { id: string }; up: ViewerUp; down: ViewerDown };
    "terminal.watch": { input: object; up: never; down: KeptTerminal };
  };
}
