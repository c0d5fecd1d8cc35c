import { isAtOrBelow, resolvePath } from "../common/paths.ts";

export interface LinkTarget {
  /** From the workspace's root. */
  readonly path: string;
  readonly line?: number;
}

/**
 * What an address names in the workspace at `root`, for a text in `folder` of it. A repository's pages write `/docs/a.md`
 * and `a.ts#L12`, and agents write the whole path and `a.ts:12`.
 */
export function linkTarget(address: string, root: string, folder: string): LinkTarget | undefined {
  const [, written = "", afterColon, afterHash] =
    /^([^?#]*?)(?::(\d+)(?::\d+)?)?(?:#L(\d+).*|[?#].*)?$/.exec(address) ?? [];
  if (!written || /^([^/]*:|\/\/)/.test(written)) return undefined;
  // Unlike `decodeURIComponent`, this takes a stray percent sign as it is.
  const name = new URLSearchParams(`n=${written.replaceAll(/[+&]/g, encodeURIComponent)}`).get("n") ?? "";
  const path = resolvePath(
    name.startsWith("/") ? "" : folder,
    isAtOrBelow(name, root) ? name.slice(root.length) : name,
  );
  const line = afterColon ?? afterHash;
  return path && !isAtOrBelow(path, "..") ? { path, line: line ? Number(line) : undefined } : undefined;
}
