import { isAtOrBelow, resolvePath } from "../common/paths.ts";

export interface LinkTarget {
  /** Relative to the workspace's root. */
  readonly path: string;
  readonly line?: number;
}

/**
 * Resolves a link in a document in `folder` to a file in the workspace at `root`. Handles the forms used in
 * repositories (`/docs/a.md`, `a.ts#L12`) and by agents (absolute paths, `a.ts:12`).
 */
export function linkTarget(address: string, root: string, folder: string): LinkTarget | undefined {
  const [, written = "", afterColon, afterHash] =
    /^([^?#]*?)(?::(\d+)(?::\d+)?)?(?:#L(\d+).*|[?#].*)?$/.exec(address) ?? [];
  if (!written || /^([^/]*:|\/\/)/.test(written)) return undefined;
  // Unlike `decodeURIComponent`, this does not throw on a stray percent sign.
  const name = new URLSearchParams(`n=${written.replaceAll(/[+&]/g, encodeURIComponent)}`).get("n") ?? "";
  const path = resolvePath(
    name.startsWith("/") ? "" : folder,
    isAtOrBelow(name, root) ? name.slice(root.length) : name,
  );
  const line = afterColon ?? afterHash;
  return path && !isAtOrBelow(path, "..") ? { path, line: line ? Number(line) : undefined } : undefined;
}
