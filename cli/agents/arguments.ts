import { InvalidArgumentError, Option } from "@commander-js/extra-typings";

export const WORKSPACE = ["-w, --workspace <workspace>", "the workspace, by name or id"] as const;
export const ACCESS_LEVELS = ["ask", "edits", "full"] as const;

export function accessOption() {
  return new Option("--access <level>", "ask about everything, allow edits in the workspace, or allow all").choices(
    ACCESS_LEVELS,
  );
}

/** For an option of the form `NAME=VALUE` that may be given several times. */
export function collectPairs(pair: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
  if (!name) throw new InvalidArgumentError("Expected NAME=VALUE.");
  return { ...earlier, [name]: value };
}
