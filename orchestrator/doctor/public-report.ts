import { errorKinds } from "#protocol/errors.ts";
import type { Check, Diagnosis } from "./check.ts";

/** Log fields that the server fills with its own fixed words or with numbers. */
const LOG_FIELDS = ["time", "level", "code", "method", "why", "version", "generation"];
/**
 * Matches the server's fixed log messages, which are lower-case words. Any other message is left out, because it may be
 * error text that quotes private data.
 */
const FIXED_MESSAGE = /^[a-z' ]{1,60}$/;
/** Captures a stack frame's function, and its location in the server's or Node's own code. */
const FRAME = /^\s+at (?:async )?(?:new )?([\w$.#<>]+)?.*?(?:\/app\/|\b(?=node:))([\w:/.-]+:\d+:\d+)\)?$/;
const ERROR_CLASS = /^(?:FATAL ERROR|(?:Type|Range|Reference|Syntax|Sqlite|Vibex)?Error)\b/;

/**
 * Formats a diagnosis as Markdown for a public bug tracker. Redacting free text could miss a private name, so the
 * report is built only from codes, versions and numbers, and omits every message that could contain such a name.
 */
export function publicReport({ checks, facts, log }: Diagnosis): string {
  return [
    "# Vibex Remote report",
    "",
    "| Check | Outcome | Error |",
    "|---|---|---|",
    ...checks.map((check) => `| ${check.name} | ${check.outcome} | ${errorOf(check)} |`),
    "",
    "| Fact | Value |",
    "|---|---|",
    ...Object.entries(facts).map(([name, value]) => `| ${name} | ${value} |`),
    "",
    "## The end of the server's logs",
    "",
    "```",
    ...log.split("\n").flatMap(publicLines),
    "```",
    "",
  ].join("\n");
}

function errorOf({ code }: Check): string {
  const [, kind] = Object.entries(errorKinds).find(([known]) => known === code) ?? [];
  return code ? `\`${code}\` ${kind?.meaning ?? ""}` : "";
}

function publicLines(line: string): string[] {
  if (/^==> (server|keeper)\.(log|stderr) <==$/.test(line)) return [line];
  const entry = parseEntry(line);
  if (!entry) return traceOf(line);
  const error = isRecord(entry.err) ? entry.err : undefined;
  const fields: Record<string, unknown> = { code: error?.code, ...entry };
  const message = typeof entry.msg === "string" && entry.msg !== error?.message ? entry.msg : "";
  const pairs = LOG_FIELDS.flatMap((name) => {
    const value = fields[name];
    return typeof value === "string" || typeof value === "number" ? `${name}=${value}` : [];
  });
  const stack = entry.stack ?? error?.stack;
  return [
    [...pairs, FIXED_MESSAGE.test(message) ? message : ""].join(" "),
    ...traceOf(typeof stack === "string" ? stack : ""),
  ];
}

/** Extracts an error's class and stack frames, leaving out its message and the host's folder names. */
function traceOf(text: string): string[] {
  return text.split("\n").flatMap((line) => {
    const [, name = "", location] = FRAME.exec(line.slice(0, 1000)) ?? [];
    return location ? `    at ${name.startsWith("file") ? "" : name} ${location}` : (ERROR_CLASS.exec(line)?.[0] ?? []);
  });
}

function parseEntry(line: string): Record<string, unknown> | undefined {
  try {
    const entry: unknown = JSON.parse(line);
    return isRecord(entry) && "level" in entry ? entry : undefined;
  } catch {
    return undefined;
  }
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}
