export function page(title: string, source: string, blocks: readonly (string | false)[]): string {
  const note = `<!-- Generated from ${source} by \`npm run docs\`. -->`;
  return `${[note, `# ${title}`, ...blocks].filter(Boolean).join("\n\n")}\n`;
}

/** Nothing, if there are no rows. */
export function table(headings: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]) =>
    `| ${cells.map((cell) => cell.replaceAll("|", "\\|").replaceAll("\n", " ")).join(" | ")} |`;
  return rows.length === 0 ? "" : [line(headings), `|${"---|".repeat(headings.length)}`, ...rows.map(line)].join("\n");
}

export function code(text: string): string {
  return `\`${text}\``;
}

/** Text written for a terminal, where `<name>` is no tag and `*` no emphasis. Code spans stay as they are. */
export function prose(text: string): string {
  return text.replace(/(`[^`]*`)|[<*\\~]/g, (found, span?: string) => span ?? `\\${found}`);
}
