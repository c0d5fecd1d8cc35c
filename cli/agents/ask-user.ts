import { printable } from "#node-common/printable.ts";
import type { BodyOf, Field, FieldValue } from "#protocol/agents/items.ts";
import type { VibexError } from "#protocol/errors.ts";
import type { Cli } from "../cli.ts";

export interface UserAnswer {
  readonly approve: boolean;
  readonly option?: string;
  readonly values?: Record<string, FieldValue>;
}

interface AskContext {
  readonly cli: Cli;
  /** The error to throw when there is no terminal to ask on. */
  readonly noTerminalError: VibexError;
  readonly signal: AbortSignal;
}

/** Asks the user to answer an agent's request. Pressing Enter alone never approves. */
export async function askUser(request: BodyOf<"approval" | "question">, context: AskContext): Promise<UserAnswer> {
  const { cli, noTerminalError, signal } = context;
  const confirm = (message: string): Promise<boolean> =>
    cli.questions.run(noTerminalError, (clack, streams) =>
      clack.confirm({ ...streams, signal, message, initialValue: false }),
    );
  if (request.kind === "question") {
    if (!(await confirm(request.url ? "Have you visited the link?" : "Answer the question?")))
      return { approve: false };
    const values: Record<string, FieldValue> = {};
    for (const field of request.fields) {
      const value = await askField(field, context);
      if (value !== undefined) values[field.name] = value;
    }
    return { approve: true, values };
  }
  if (request.options.filter(({ approves }) => approves).length <= 1) return { approve: await confirm("Approve?") };
  const options = [
    { value: -1, label: "Reject" },
    ...request.options.map(({ name }, value) => ({ value, label: printable(name) })),
  ];
  const chosen =
    request.options[
      await cli.questions.run(noTerminalError, (clack, streams) =>
        clack.select({ ...streams, signal, message: "Approve?", options }),
      )
    ];
  return { approve: chosen?.approves ?? false, option: chosen?.id };
}

/** Converts typed text to a form field's type. The host refuses a value that is not valid for the field. */
export function parseValue(type: Field["type"] | undefined, text: string): FieldValue {
  if (type === "array") return text.split(",").filter(Boolean);
  if (type === "boolean" && /^(true|false)$/.test(text)) return text === "true";
  return (type === "number" || type === "integer") && text.trim() && Number.isFinite(Number(text))
    ? Number(text)
    : text;
}

async function askField(
  { title, type, required, choices, default: usual }: Field,
  { cli, noTerminalError, signal }: AskContext,
): Promise<FieldValue | undefined> {
  const options = choices?.map(({ value, name }) => ({ value, label: printable(name) }));
  const answer = await cli.questions.run<FieldValue | symbol>(noTerminalError, (clack, streams) => {
    const common = { ...streams, signal, message: printable(title) };
    if (options)
      return type === "array"
        ? clack.multiselect({ ...common, options, required })
        : clack.select({ ...common, options });
    if (type === "boolean") return clack.confirm({ ...common, initialValue: usual === true });
    return clack.text({ ...common, placeholder: usual === undefined ? undefined : printable(String(usual)) });
  });
  if (answer === "") return undefined;
  return typeof answer === "string" ? parseValue(type, answer) : answer;
}
