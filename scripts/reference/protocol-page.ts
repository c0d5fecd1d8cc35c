import type * as z from "zod";
import type { Area } from "#protocol/contract/declare.ts";
import { contract } from "#protocol/contract.ts";
import * as limits from "#protocol/limits.ts";
import { PROTOCOL_RANGE } from "#protocol/session/version.ts";
import { code, page, prose, table } from "./markdown.ts";
import { schemaText } from "./schema-text.ts";

export function protocolPage(): string {
  const { methods, attachments, collections }: Area = contract;
  const names = new Map(Object.entries(collections).map(([name, schema]) => [schema, `@${name}`]));
  const shape = (label: string, schema: z.ZodType, io: "input" | "output") =>
    `- ${label}: ${code(schemaText(schema, io, names))}`;

  return page("Remote v2 reference", "protocol/", [
    `This build speaks revisions ${PROTOCOL_RANGE.min} to ${PROTOCOL_RANGE.max}. [Architecture](../architecture.md) explains frames, events and pairing.`,
    "Shapes are written as in TypeScript. `(1..80)` is a number's range, `(..200)` the most characters or items, `= x` a default, and `@name` a record of that collection.",
    "## Methods",
    "A mutation carries an idempotency key and happens once for each.",
    ...Object.entries(methods).flatMap(([name, method]) => [
      `### ${code(name)}`,
      `${prose(method.summary)} A ${method.mutates ? "mutation" : "query"}; needs ${code(method.permission)}.`,
      [
        shape("Input", method.input, "input"),
        shape("Output", method.output, "output"),
        ...(method.deadlineMs ? [`- Deadline: ${quantity("_MS", method.deadlineMs)}`] : []),
      ].join("\n"),
    ]),
    "## Attachments",
    "An attachment is a stream with flow control. Bytes may flow either way besides these messages.",
    ...Object.entries(attachments).flatMap(([name, attachment]) => [
      `### ${code(name)}`,
      `${prose(attachment.summary)} Needs ${code(attachment.permission)}.`,
      [
        shape("Input", attachment.input, "input"),
        shape("From the client", attachment.up, "input"),
        shape("From the server", attachment.down, "output"),
      ].join("\n"),
    ]),
    "## Collections",
    "Clients mirror these records: `state.get` has them all, and each change is an event.",
    table(
      ["Collection", "Record"],
      Object.entries(collections).map(([name, schema]) => [code(name), code(schemaText(schema, "output", new Map()))]),
    ),
    "## Limits",
    table(
      ["Name", "Value"],
      Object.entries(limits).map(([name, value]) => [code(name), quantity(name, value)]),
    ),
  ]);
}

function quantity(name: string, value: number): string {
  if (name.endsWith("_MS")) return value >= 120_000 ? `${value / 60_000} min` : `${value / 1000} s`;
  if (name.endsWith("_BYTES")) return value >= 2 ** 20 ? `${value / 2 ** 20} MiB` : `${value / 2 ** 10} KiB`;
  return value.toLocaleString("en-US");
}
