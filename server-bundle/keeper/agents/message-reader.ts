import { type AnyMessage, DEFAULT_MAX_MESSAGE_BYTES } from "@agentclientprotocol/sdk";
import { WakeUp } from "#protocol/async/wake-up.ts";
import { VibexError } from "#protocol/errors.ts";
import { bytesOf } from "#protocol/wire/stream.ts";
import type { ParserPool } from "../parsers/parser-pool.ts";

const MIB = 2 ** 20;
const NEWLINE = 10;
/** The keeper parses a line up to this long itself. A longer one goes to a parser first, under a budget. */
const SHORT_LINE_BYTES = 64 * 1024;
const LONG_LINE_BUDGET = { cpuMs: 3_000, memoryBytes: 256 * MIB };
/**
 * The memory that all agents' unfinished long lines may use together. Beyond it, only the agent whose line began first
 * is read.
 */
const MAX_LONG_LINE_BYTES = 32 * MIB;
const JUNK_CHARACTERS = 4_000;
/** Enough of a line's start to find its id and method, which agents write before the content. */
const HEAD_BYTES = 256;

export type Reading =
  | { readonly message: AnyMessage; readonly bytes: number }
  | { readonly junk: string }
  /** The line broke its budget. If it was a request or a response, the side that is waiting must be sent an error. */
  | { readonly skipped: { readonly id: string | number | undefined; readonly hasMethod: boolean } };

/** The size so far of each agent's unfinished long line, in the order in which the lines began. */
const longLines = new Map<object, number>();
const longLineEnded = new WakeUp();

/** An agent's output, line by line. Whatever it writes, each message that comes out is of bounded size. */
export async function* readMessages(
  source: AsyncIterable<Buffer>,
  parsers: Pick<ParserPool, "run">,
): AsyncGenerator<Reading, void> {
  const parts: Buffer[] = [];
  let bytes = 0;
  const forgetLine = (): void => {
    parts.length = bytes = 0;
    if (longLines.delete(parts)) longLineEnded.notify();
  };
  const takeLine = async (): Promise<Reading> => {
    const reading = bytes > SHORT_LINE_BYTES ? await readLongLine(parts, parsers) : readLine(Buffer.concat(parts));
    forgetLine();
    return reading;
  };
  try {
    for await (const chunk of source) {
      for (let start = 0; start < chunk.length; ) {
        const newline = chunk.indexOf(NEWLINE, start);
        const part = chunk.subarray(start, newline < 0 ? undefined : newline);
        parts.push(part);
        bytes += part.length;
        start += part.length + 1;
        if (bytes > DEFAULT_MAX_MESSAGE_BYTES) throw endlessLine();
        if (newline >= 0) yield await takeLine();
      }
      if (bytes > SHORT_LINE_BYTES) await roomForLongLine(parts, bytes);
    }
    yield await takeLine();
  } finally {
    forgetLine();
  }
}

async function roomForLongLine(line: object, bytes: number): Promise<void> {
  longLines.set(line, bytes);
  const isOverLimit = (): boolean => longLines.values().reduce((sum, each) => sum + each) > MAX_LONG_LINE_BYTES;
  while (isOverLimit() && longLines.keys().next().value !== line) await longLineEnded.next();
}

async function readLongLine(parts: readonly Buffer[], parsers: Pick<ParserPool, "run">): Promise<Reading> {
  try {
    const shortened = await parsers.run({
      budget: LONG_LINE_BUDGET,
      isAwaited: () => true,
      // Declare the job as slow, so that terminals which someone is waiting for go first.
      expectedMs: LONG_LINE_BUDGET.cpuMs,
      async run(parser) {
        using stream = parser.attach("message.shorten", {});
        for (const part of parts) await stream.write(part);
        await stream.end();
        return Buffer.concat(await Array.fromAsync(bytesOf(stream)));
      },
    });
    return readLine(shortened);
  } catch {
    // Everything from the first nested value on is left out, as an id in there is not the message's.
    const [head = ""] = Buffer.concat(parts, HEAD_BYTES)
      .toString()
      .split(/:\s*[{[]/);
    const [, number, text] = /"id"\s*:\s*(?:(\d+)|"([^"\\]*)")/.exec(head) ?? [];
    return { skipped: { id: number === undefined ? text : Number(number), hasMethod: /"(method|params)"/.test(head) } };
  }
}

function readLine(line: Buffer): Reading {
  const text = line.toString();
  const message = parseMessage(text.trim());
  return message ? { message, bytes: line.length } : { junk: text.slice(0, JUNK_CHARACTERS) };
}

/** Returns only what JSON-RPC allows, so that the SDK answers nothing but requests. */
function parseMessage(text: string): AnyMessage | undefined {
  if (!text.startsWith("{")) return undefined;
  try {
    const message = JSON.parse(text) as { jsonrpc?: unknown; method?: unknown; id?: unknown };
    const { jsonrpc, method, id } = message;
    const hasId = id === null || typeof id === "string" || Number.isFinite(id);
    const isValid = method === undefined ? hasId : typeof method === "string" && (hasId || id === undefined);
    return jsonrpc === "2.0" && isValid ? (message as AnyMessage) : undefined;
  } catch {
    return undefined;
  }
}

function endlessLine(): VibexError {
  return new VibexError("agent_flooded", `The agent wrote a line of over ${DEFAULT_MAX_MESSAGE_BYTES / MIB} MiB.`);
}
