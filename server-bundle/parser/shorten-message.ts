import { VibexError } from "#protocol/errors.ts";

/** Longer than a timeline shows of any text or diff, so a shortened diff is never shown as if it were whole. */
const KEPT_CHARACTERS = 1_100_000;
/** Room for two images of the largest size. */
const MAX_CHARACTERS = 16 * 2 ** 20;
/** The keeper's time to check a message grows with the number of values in it, not with their length. */
const MAX_VALUES = 20_000;
const MAX_JUNK_CHARACTERS = 4_000;

/** Cuts a long line from an agent down to what the keeper can safely parse. Throws if that cannot be done. */
export function shortenMessage(line: string): string {
  let message: { params?: { update?: { toolCallId?: unknown }; toolCall?: unknown } } | null;
  try {
    message = JSON.parse(line) as typeof message;
  } catch {
    return line.slice(0, MAX_JUNK_CHARACTERS);
  }
  const isAboutTool = Boolean(message?.params?.toolCall ?? message?.params?.update?.toolCallId);
  let values = 0;
  const shortened = JSON.stringify(message, function (this: { type?: unknown }, _key, value: unknown) {
    if (++values > MAX_VALUES) throw tooLarge();
    const mayCut = isAboutTool && typeof value === "string" && this.type !== "image";
    if (!mayCut || value.length <= KEPT_CHARACTERS) return value;
    // A timeline shows the start of a tool's input and the end of its output.
    return `${value.slice(0, KEPT_CHARACTERS / 2)}…${value.slice(-KEPT_CHARACTERS / 2)}`.toWellFormed();
  });
  if (shortened.length > MAX_CHARACTERS) throw tooLarge();
  return shortened;
}

function tooLarge(): VibexError {
  return new VibexError("over_budget", "The message is too large to read.");
}
