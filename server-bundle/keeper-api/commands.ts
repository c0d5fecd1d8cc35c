export interface KeptCommand {
  readonly id: string;
  readonly workspaceId: string;
  /** The program as the user typed it, before the PATH lookup. */
  readonly program: string;
}

export interface CommandLaunch extends KeptCommand {
  readonly file: string;
  readonly args: string[];
  readonly cwd: string;
  readonly env: Record<string, string>;
}

export interface CommandExit {
  readonly type: "exit";
  readonly exitCode: number;
}

export interface CommandKeeperApi {
  readonly methods: {
    "command.list": { input: object; output: KeptCommand[] };
    "command.launch": { input: CommandLaunch; output: object };
  };
  readonly attachments: {
    /**
     * Carries the command's resumable stream. Closing this attachment ends the command, unless it is closed with a
     * retryable error.
     */
    "command.carry": { input: { id: string; isResuming: boolean }; up: never; down: CommandExit };
    /** The whole list, after each change. */
    "command.watch": { input: object; up: never; down: KeptCommand[] };
  };
}
