import type { FileDiff, GitStatus } from "#protocol/contract/git.ts";
import { oneLine } from "./format.ts";

export function statusText({ branch, head, upstream, ahead, behind, operation, files, omitted }: GitStatus): string {
  const at = head ? `at ${head.slice(0, 8)}` : "with no commit yet";
  const distance = [ahead > 0 && `${ahead} ahead`, behind > 0 && `${behind} behind`].filter(Boolean).join(", ");
  const tracking = upstream ? `, tracking ${upstream}${distance && ` (${distance})`}` : "";
  const lines = [`${branch ? `On ${branch}` : "Detached"} ${at}${tracking}.`];
  if (operation) lines.push(`A ${operation} is under way: \`vibex git continue\` or \`vibex git abort\` ends it.`);
  const sections = { Conflicts: "conflict", Staged: "staged", "Not staged": "unstaged" } as const;
  for (const [heading, field] of Object.entries(sections)) {
    const rows = files.flatMap(({ path, from, [field]: change }) => {
      const name = nameText(path, change === "renamed" || change === "copied" ? from : undefined);
      return change ? `  ${change.padEnd(16)}${name}` : [];
    });
    if (rows.length > 0) lines.push(`${heading}:`, ...rows);
  }
  if (omitted > 0) lines.push(`And ${omitted} more files.`);
  if (files.length === 0) lines.push("No changes.");
  return lines.join("\n");
}

export function diffText(files: readonly FileDiff[]): string {
  return files
    .map(({ path, from, change, modes, withheld, hunks }) => {
      const facts = [change, modes && `mode ${modes.old} to ${modes.new}`, withheld].filter(Boolean).join(", ");
      const body = hunks.flatMap(({ id, header, lines }) => [`${header}  [hunk ${id}]`, ...lines]);
      return [`${nameText(path, from)} (${facts})`, ...body].join("\n");
    })
    .join("\n\n");
}

function nameText(path: string, from?: string): string {
  return from ? `${oneLine(from)} -> ${oneLine(path)}` : oneLine(path);
}
