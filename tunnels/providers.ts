import { VibexError } from "#protocol/errors.ts";
import { localProvider } from "./local/provider.ts";
import { sshProvider } from "./ssh/provider.ts";
import type { LinkProvider, Target } from "./target.ts";
import { wslProvider } from "./wsl/provider.ts";

/** Every kind of link but SSH. To add a kind, add its provider here. */
const others: readonly LinkProvider[] = [localProvider, wslProvider];

/** SSH takes any text that no other provider claims. */
const ssh = sshProvider((text) => others.some((provider) => provider.claims(text)));

/** In the order in which `vibex hosts` lists their targets. */
export const providers: readonly LinkProvider[] = [
  ...others.filter(({ isThisMachine }) => isThisMachine),
  ssh,
  ...others.filter(({ isThisMachine }) => !isThisMachine),
];

/** One end of a copy. With no target it is on this machine. */
export interface Location {
  readonly target?: string;
  readonly path: string;
}

export function parseTarget(input: string): Target {
  const text = input.trim();
  const refuse = (why: string) => new VibexError("target_invalid", `${JSON.stringify(input)} is not a target: ${why}.`);
  return (providers.find((provider) => provider.claims(text)) ?? ssh).parse(text, refuse);
}

/** Splits `TARGET:PATH`, or takes the text as a path on this machine. */
export function parseLocation(text: string, platform: string = process.platform): Location {
  const refuse = (next: string): VibexError =>
    new VibexError("invalid_input", `${JSON.stringify(text)} is neither a path nor TARGET:PATH.`, { next });
  if (text === "") throw refuse("Write . for the present folder.");
  if (platform === "win32" && /^[a-z]:/i.test(text)) return { path: text };
  for (const provider of [...others, ssh]) {
    const location = provider.splitPath(text, refuse);
    if (location) return location;
  }
  return { path: text };
}
