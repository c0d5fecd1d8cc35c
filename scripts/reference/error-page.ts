import type { ErrorTable } from "#protocol/errors/kind.ts";
import { errorKinds } from "#protocol/errors.ts";
import { code, page, prose, table } from "./markdown.ts";

export function errorPage(): string {
  const rows = Object.entries<ErrorTable[string]>(errorKinds)
    .toSorted(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, { meaning, next, retryable }]) => [code(name), prose(meaning), prose(next), retryable ? "yes" : ""]);
  return page("Troubleshooting", "protocol/errors/", [
    "Every error has a code that stays the same between releases. Look yours up below. The error itself often says more: what was found, and advice for that case.",
    "With `--json` an error is `{ code, message, next, remedy, retryable, detail }`. `remedy` is the advice as an id and its arguments, where it has one. *Retry* marks those where trying again unchanged can help.",
    table(["Code", "What happened", "What to do", "Retry"], rows),
  ]);
}
