import { userInfo } from "node:os";
import { VibexError } from "#protocol/errors.ts";
import { type ConfigLine, readConfigLines } from "./config-lines.ts";
import type { OptionValues } from "./option-values.ts";
import { matchesPatterns } from "./patterns.ts";
import type { SshTarget } from "./target.ts";

const REPEATABLE = new Set(["identityfile", "sendenv", "setenv"]);
const ALGORITHM_LISTS = ["ciphers", "macs", "kexalgorithms", "hostkeyalgorithms", "pubkeyacceptedalgorithms"];
const DEFAULTS: OptionValues = new Map([
  ["port", ["22"]],
  ["identityfile", ["~/.ssh/id_rsa", "~/.ssh/id_ecdsa", "~/.ssh/id_ed25519"]],
  ["userknownhostsfile", ["~/.ssh/known_hosts ~/.ssh/known_hosts2"]],
  ["globalknownhostsfile", ["/etc/ssh/ssh_known_hosts /etc/ssh/ssh_known_hosts2"]],
  ["stricthostkeychecking", ["ask"]],
  ["pubkeyauthentication", ["yes"]],
  ["kbdinteractiveauthentication", ["yes"]],
  ["passwordauthentication", ["yes"]],
  ["tcpkeepalive", ["yes"]],
]);

/** For a client with no OpenSSH: reads Host blocks and Include, and throws on anything that needs ssh to interpret. */
export function readSettings(target: SshTarget, configFile?: string): Record<"values" | "defaults", OptionValues> {
  const values = new Map<string, readonly string[]>();
  if (target.user !== undefined) values.set("user", [target.user]);
  if (target.port !== undefined) values.set("port", [String(target.port)]);
  apply(readConfigLines(configFile), target.host, values);

  const relative = ALGORITHM_LISTS.find((name) => /^[+^-]|[*?]/.test(values.get(name)?.[0] ?? ""));
  if (relative) throw needsSsh(`a change to ssh's own list of ${relative}`);
  values.set("hostname", [(values.get("hostname")?.[0] ?? "%h").replaceAll("%h", target.host).toLowerCase()]);
  if (!values.has("user")) values.set("user", [userInfo().username]);
  return { values: new Map([...DEFAULTS, ...values]), defaults: DEFAULTS };
}

function apply(lines: readonly ConfigLine[], host: string, found: Map<string, readonly string[]>): void {
  let active = true;
  for (const { keyword, values, included } of lines) {
    if (keyword === "host") active = matchesPatterns(host, values);
    else if (keyword === "match") {
      if (values.join(" ").toLowerCase() !== "all") throw needsSsh("a Match line");
      active = true;
    } else if (!active) continue;
    else if (keyword === "include") for (const file of included) apply(file, host, found);
    else if (REPEATABLE.has(keyword)) found.set(keyword, [...(found.get(keyword) ?? []), ...values]);
    else if (!found.has(keyword))
      found.set(keyword, [values.join(" ").replace(/^(yes|no)$/i, (word) => word.toLowerCase())]);
  }
}

function needsSsh(what: string): VibexError {
  return new VibexError(
    "ssh_missing",
    `Your ssh config has ${what}, which needs OpenSSH, and there is no ssh on PATH.`,
  );
}
