import { text } from "node:stream/consumers";
import { VibexError } from "#protocol/errors.ts";
import type { HostKeyQuestion, Link, LinkOptions, LoginQuestion, Prompter } from "#tunnels/link.ts";
import { parseTarget } from "#tunnels/providers.ts";

export const transports = ["ssh2", "ssh"] as const;

/** A scripted user who gives these answers in order. Further questions fail with `answer_needed`. */
export class Person implements Prompter {
  readonly questions: LoginQuestion[] = [];
  readonly hostKeys: HostKeyQuestion[] = [];
  readonly notices: string[] = [];
  readonly #answers: (string | boolean | Error)[];

  constructor(...answers: (string | boolean | Error)[]) {
    this.#answers = answers;
  }

  async trustHostKey(question: HostKeyQuestion): Promise<boolean> {
    this.hostKeys.push(question);
    return this.#next() === true;
  }

  async ask(question: LoginQuestion): Promise<string> {
    this.questions.push(question);
    return String(this.#next());
  }

  notice(notice: string): void {
    this.notices.push(notice);
  }

  #next(): string | boolean {
    const answer = this.#answers.shift() ?? new VibexError("answer_needed");
    if (answer instanceof Error) throw answer;
    return answer;
  }
}

export interface Reachable {
  readonly client: { readonly configFile: string };
  readonly alias: string;
}

export function logIn({ client, alias }: Reachable, options: Partial<LinkOptions> = {}): Promise<Link> {
  return parseTarget(alias).open({ configFile: client.configFile, prompter: new Person(), ...options });
}

/** What a script prints in a new shell on the link. */
export async function run(link: Link, script: string): Promise<string> {
  using shell = await link.shell();
  shell.stderr.resume();
  shell.stdin.end(`${script}\n`);
  const [output] = await Promise.all([text(shell.stdout), shell.ended]);
  return output.trim();
}

/** Logs in and tells which link was used and which account it reached. */
export async function whoAmI(world: Reachable, options: Partial<LinkOptions> = {}) {
  await using link = await logIn(world, options);
  return { kind: link.kind, user: await run(link, "id -un") };
}
