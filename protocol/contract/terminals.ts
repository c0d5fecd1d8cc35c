import * as z from "zod";
import { MAX_TERMINAL_COLUMNS, MAX_TERMINAL_ROWS, SCROLLBACK_LINES } from "../limits.ts";
import { type Area, Command, Empty, Id, Name, Reference, Time } from "./declare.ts";

export const TerminalSize = z.object({
  cols: z.int().min(2).max(MAX_TERMINAL_COLUMNS),
  rows: z.int().min(1).max(MAX_TERMINAL_ROWS),
});
export type TerminalSize = z.infer<typeof TerminalSize>;

export const Terminal = z.object({
  id: Id,
  /** Unique within its workspace. */
  name: Name,
  workspaceId: Id,
  /** `stale`: it was running when last seen, and its process is gone with no exit code. */
  state: z.enum(["running", "exited", "stale"]),
  /** Goes up with each restart. */
  generation: z.int(),
  pid: z.int().nullable(),
  /** 128 plus the signal's number, for a process that a signal ended. */
  exitCode: z.int().nullable(),
  /** Null for the user's login shell. */
  command: Command.nullable(),
  /** The last folder that it was seen in. */
  cwd: z.string(),
  /** The program in the foreground. Null for a shell at its prompt. */
  foreground: z.string().nullable(),
  createdAt: Time,
});
export type Terminal = z.infer<typeof Terminal>;

const Colour = z.string().regex(/^#[0-9a-f]{6}$/i);

export const ViewerRequest = z.object({
  /** Chosen by the client and kept across reconnects, so that its input arrives exactly once. */
  viewer: Id,
  /** Resizes the terminal to fit this viewer. */
  size: TerminalSize.optional(),
  /** How much output this viewer already has. */
  offset: z.int().nonnegative().optional(),
  /** The viewer's colours, for answering programs that query the terminal's colours. */
  colours: z.object({ foreground: Colour, background: Colour }).optional(),
});
export type ViewerRequest = z.infer<typeof ViewerRequest>;

export const ViewerUp = z.discriminatedUnion("type", [
  /** Resizes the terminal to fit this viewer. Typing does that too. */
  z.object({ type: z.literal("resize"), size: TerminalSize }),
  /** Asks for the visible screen again. */
  z.object({ type: z.literal("repaint") }),
  /** Clears modes that a killed program left set, for every viewer. */
  z.object({ type: z.literal("reset") }),
]);
export type ViewerUp = z.infer<typeof ViewerUp>;

export const ViewerDown = z.discriminatedUnion("type", [
  /**
   * How many bytes of this viewer's input the terminal has received. The first such message tells the viewer where to
   * resume, and another acknowledges the end of its input.
   */
  z.object({ type: z.literal("input"), offset: z.int() }),
  z.object({ type: z.literal("size"), size: TerminalSize, yours: z.boolean() }),
  /**
   * Announces the next item on lane 1: deflated text that paints the terminal as it was at this offset. The offset is
   * null for an interim snapshot during a flood of output, from which a viewer cannot resume.
   */
  z.object({ type: z.literal("snapshot"), offset: z.int().nullable(), history: z.boolean() }),
]);
export type ViewerDown = z.infer<typeof ViewerDown>;

const TerminalSelector = { terminal: Reference, workspace: Reference.optional() };

export const terminalsArea = {
  methods: {
    "terminal.list": {
      summary: "Lists terminals, after comparing the records with what is really running.",
      input: z.object({ workspace: Reference.optional() }),
      output: z.array(Terminal),
      permission: "read-only",
      mutates: false,
    },
    "terminal.create": {
      summary: "Starts a terminal on a command, or on the user's login shell. Without a name it gets an unused one.",
      input: z.object({
        name: Name.optional(),
        workspace: Reference.optional(),
        command: Command.optional(),
        size: TerminalSize.optional(),
      }),
      output: Terminal,
      permission: "full-control",
      mutates: true,
      repeatable: true,
    },
    "terminal.send": {
      summary: "Types text into a terminal.",
      input: z.object({ ...TerminalSelector, generation: z.int().optional(), text: z.string().max(1024 * 1024) }),
      output: Empty,
      permission: "full-control",
      mutates: true,
      repeatable: true,
    },
    "terminal.read": {
      summary: "Gives a terminal's screen as plain text, with as many lines of history as asked for.",
      input: z.object({ ...TerminalSelector, history: z.int().min(0).max(SCROLLBACK_LINES).default(0) }),
      output: z.object({ terminal: Terminal, text: z.string() }),
      permission: "read-only",
      mutates: false,
    },
    "terminal.rename": {
      summary: "Renames a terminal.",
      input: z.object({ ...TerminalSelector, name: Name }),
      output: Terminal,
      permission: "full-control",
      mutates: true,
      repeatable: true,
    },
    "terminal.restart": {
      summary: "Ends whatever a terminal runs and starts it again in its last folder.",
      input: z.object(TerminalSelector),
      output: Terminal,
      permission: "full-control",
      mutates: true,
      repeatable: true,
    },
    "terminal.close": {
      summary: "Ends a terminal's processes and forgets it.",
      input: z.object(TerminalSelector),
      output: Empty,
      permission: "full-control",
      mutates: true,
      repeatable: true,
    },
  },
  attachments: {
    "terminal.view": {
      summary:
        "Shows a terminal. Lane 0 down is its output. Bytes up are input, which like resizing needs `full-control`.",
      input: z.object({
        ...TerminalSelector,
        ...ViewerRequest.shape,
        /** Opens a shell if there is no such terminal, or if its shell has exited. Never set when reconnecting. */
        create: z.boolean().default(false),
        /** The generation that `offset` and earlier input belong to. */
        generation: z.int().optional(),
      }),
      up: ViewerUp,
      down: z.discriminatedUnion("type", [
        z.object({ type: z.literal("attached"), terminal: Terminal }),
        /** The last message. A restarted terminal is `running`, under a new generation. */
        z.object({ type: z.literal("ended"), terminal: Terminal }),
        ...ViewerDown.options,
      ]),
      permission: "read-only",
    },
  },
  collections: { terminals: Terminal },
} as const satisfies Area;
