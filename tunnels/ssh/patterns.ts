/** Matches as ssh does: `*` and `?` are wildcards, and a matching pattern that begins with `!` excludes the name. */
export function matchesPatterns(name: string, patterns: readonly string[]): boolean {
  const matches = (pattern: string) => {
    if (!/[*?]/.test(pattern)) return pattern === name;
    const source = pattern.replace(/\W/g, (mark) => (mark === "*" ? ".*" : mark === "?" ? "." : `\\${mark}`));
    return new RegExp(`^${source}$`).test(name);
  };
  return patterns.some(matches) && !patterns.some((pattern) => pattern.startsWith("!") && matches(pattern.slice(1)));
}
