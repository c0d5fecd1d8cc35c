import { relative, sep } from "node:path";
import type { Access } from "#protocol/contract/agents.ts";

/** Every path here is absolute, with its symlinks resolved. */
export interface PolicyRequest {
  readonly access: Access;
  /** The kind of tool, in ACP's words. */
  readonly action: string;
  /** Null stands for a path that could not be resolved. */
  readonly paths: readonly (string | null)[];
  readonly workspace: string;
  readonly home: string;
  readonly protectedFolder: string;
}

export interface Verdict {
  readonly decision: "allow" | "ask" | "deny";
  readonly reason: string | null;
}

const FILE_ACTIONS = ["read", "search", "edit", "delete", "move"];
/**
 * An agent that could write to these could make other programs run commands, or switch off its own approval requests.
 */
const SENSITIVE_NAMES = [
  /^\.(git|gitconfig|githooks|husky|pre-commit-config\.yaml|vscode|ssh|config|local|envrc|npmrc|vimrc|tmux\.conf)$/i,
  /^\.(bash.*|zsh(rc|env)|zlogin|z?profile|t?cshrc|login)$/i,
  /^(\.(claude|codex|gemini|opencode|pi)|\.(mcp|claude)\.json|opencode\.jsonc?)$/i,
];

export function decide({ access, action, paths, workspace, home, protectedFolder }: PolicyRequest): Verdict {
  const known = paths.filter((path) => path !== null);
  const isProtected = (path: string): boolean =>
    isInside(protectedFolder, path) && !(isInside(protectedFolder, workspace) && isInside(workspace, path));
  if (known.some(isProtected)) return { decision: "deny", reason: "It touches Vibex Remote's own state and keys." };
  if (access === "full") return { decision: "allow", reason: null };
  if (known.length < paths.length) return { decision: "ask", reason: "One of its paths could not be resolved." };
  const outside = known.find((path) => !isInside(workspace, path));
  if (outside) return { decision: "ask", reason: `${outside} is outside the workspace.` };
  if (access === "ask" || !FILE_ACTIONS.includes(action) || known.length === 0)
    return { decision: "ask", reason: null };
  const isSensitive = (path: string): boolean => {
    const names = relative(workspace, path).split(sep);
    if (names[0] === "") return action === "delete" || action === "move";
    if (workspace === home && names[0]?.startsWith(".")) return true;
    return names.some((name) => SENSITIVE_NAMES.some((pattern) => pattern.test(name)));
  };
  const sensitive = known.find(isSensitive);
  if (sensitive)
    return { decision: "ask", reason: `${sensitive} may hold settings, hooks or keys, so it always needs approval.` };
  return { decision: "allow", reason: null };
}

function isInside(folder: string, path: string): boolean {
  return relative(folder, path).split(sep)[0] !== "..";
}
