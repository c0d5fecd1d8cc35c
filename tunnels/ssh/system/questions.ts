import { printable } from "#node-common/printable.ts";
import { hasCode } from "#protocol/errors.ts";
import type { LinkOptions } from "../../link.ts";
import { type Answers, asksForPassword } from "../answers.ts";
import { confirmHostKey } from "../host-key-verdicts.ts";
import type { Settings } from "../settings.ts";
import { sshPrefixesPrompts } from "./version.ts";

const HOST_KEY =
  /^The authenticity of host '([^\s']+)[^']*' can't be established.*?(\S+) key fingerprint is:? (\S+?)\.?$/ms;
const PASSPHRASE = /^Enter passphrase for key '(.*)':$/;
const PASSWORD = /^([^\s(]\S*@\S+)'s password:$/;
const HOST_PROMPT = /^\((\S+@\S+)\) (.*)$/s;

/** Turns ssh's prompts, which are plain text, into the questions of a Prompter. */
export class Questions {
  /** Set when a key was skipped because nobody could be asked for its passphrase. */
  skippedKeyError: unknown;
  readonly #settings: Settings;
  readonly #options: LinkOptions;
  readonly #answers: Answers;
  readonly #asked = new Set<string>();

  constructor(settings: Settings, options: LinkOptions, answers: Answers) {
    this.#settings = settings;
    this.#options = options;
    this.#answers = answers;
  }

  async answer(text: string, hint: string, signal: AbortSignal): Promise<string> {
    const prompt = printable(text).trim();
    const [, host, keyType, fingerprint] = HOST_KEY.exec(prompt) ?? [];
    if (host && keyType && fingerprint && prompt.startsWith("The authenticity")) {
      await confirmHostKey({ host, keyType, fingerprint }, (key) => this.#options.prompter.trustHostKey(key, signal));
      return "yes";
    }
    const secret = hint !== "confirm" && !/\(yes\/no[^)]*\)[?:]$/.test(prompt);
    try {
      return await this.#answers.ask(
        { host: this.#settings.alias, prompt, secret },
        signal,
        await this.#keepAs(prompt),
      );
    } catch (error) {
      if (!hasCode(error, "answer_needed")) throw error;
      // A yes-or-no question, such as whether to add a key to the agent. ssh would take an empty answer as yes.
      if (hint === "confirm") return "no";
      if (!PASSPHRASE.test(prompt)) throw error;
      this.skippedKeyError = error;
      return "";
    }
  }

  /**
   * The name under which to keep the answer to this prompt, if any. A kept answer is sent again without asking the
   * user, so it is kept only when we are certain who is asking.
   */
  async #keepAs(prompt: string): Promise<string | undefined> {
    const settings = this.#settings;
    const direct = !settings.isOn("proxyjump") && !settings.isOn("proxycommand");
    const [, asker, words = prompt] = HOST_PROMPT.exec(prompt) ?? [];
    const account = asksForPassword(words) ? (asker ?? "") : PASSWORD.exec(prompt)?.[1];
    if (account !== undefined && direct) return "password";
    if (!(await sshPrefixesPrompts(settings))) return undefined;
    const file = PASSPHRASE.exec(prompt)?.[1];
    if (!account) return file && `passphrase ${file}`;
    // Two hops may have the same name, such as me@localhost, and neither must be sent the other's password.
    const name = `password ${account}`;
    const isFirst = !this.#asked.has(name);
    this.#asked.add(name);
    if (isFirst) return name;
    this.#answers.forget(name);
    return undefined;
  }
}
