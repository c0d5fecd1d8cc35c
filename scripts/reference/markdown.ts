export function page(title: string, source: string, blocks: readonly (string | false)[]): string {
  const note = `<!-- Generated from ${source} by \`npm run docs\`. -->`;
  return `${[note, `# ${title}`, ...blocks].filter(Boolean).join("\n\n")}\n`;
}

/** Returns an empty string if there are no rows. */
export function table(headings: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]) =>
    `| ${cells.map((cell) => cell.replaceAll("|", "\\|").replaceAll("\n", " ")).join(" | ")} |`;
  return rows.length === 0 ? "" : [line(headings), `|${"---|".repeat(headings.length)}`, ...rows.map(line)].join("\n");
}

export function code(text: string): string {
  return `\`${text}\``;
}

/** Escapes terminal text for Markdown, so that `<name>` is not a tag and `*` is not emphasis. Code spans are kept. */
export function prose(text: string): string {
  return text.replace(/(`[^`]*`)|[<*\\~]/g, (found, span?: string) => span ?? `\\${found}`);
}
