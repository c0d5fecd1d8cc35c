import type { ParsedKey } from "ssh2";
import { printable } from "#node-common/printable.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { asksForPassword } from "../answers.ts";
import type { LoginClock } from "../login-clock.ts";
import { isRsaShorterThan, keyType } from "../wire.ts";
import { signatureAlgorithm } from "./algorithms.ts";
import type { AuthExchange, AuthReply } from "./auth-exchange.ts";
import type { FileIdentity, Identity } from "./identities.ts";
import { NeedsSystemSsh } from "./needs-system-ssh.ts";
import type { LoginPlan } from "./plan.ts";
import { openKey, signWithAgent, signWithKey } from "./signers.ts";

export interface LoginUser {
  ask(prompt: string, secret: boolean, keepAs?: string): Promise<string>;
  notice(text: string): void;
}

const DEFAULT_METHODS = ["gssapi-with-mic", "publickey", "keyboard-interactive", "password"];

/** One login: tries the methods that both the config and the host allow, in ssh's order. */
export class Login {
  readonly #exchange: AuthExchange;
  readonly #plan: LoginPlan;
  readonly #user: LoginUser;
  readonly #clock: LoginClock;
  readonly #keys: Identity[];
  readonly #tried: string[];
  readonly #triesLeft: Record<"keyboard-interactive" | "password", number>;
  /** What the host will go on with. Absent until it has said. */
  #offered: readonly string[] | undefined;
  /** The reply to the opening "none" request, until it has been looked at. */
  #opening: Promise<AuthReply> | undefined;
  /** Why ssh might get further with the keys than we did. */
  #doubt: string | undefined;
  /** Set while the only failure is a key that was sent before the host had said that it takes none. */
  #guessedWrong = false;

  constructor(exchange: AuthExchange, plan: LoginPlan, user: LoginUser, clock: LoginClock) {
    this.#exchange = exchange;
    this.#plan = plan;
    this.#user = user;
    this.#clock = clock;
    this.#keys = [...plan.identities.usable];
    this.#tried = [...plan.identities.skipped];
    const tries = (option: string) => (plan.settings.isOn(option) ? this.#prompts : 0);
    this.#triesLeft = {
      "keyboard-interactive": tries("kbdinteractiveauthentication"),
      password: tries("passwordauthentication"),
    };
  }

  async run(): Promise<void> {
    await this.#exchange.ready;
    // "none" asks what the host offers. The first key follows it without waiting for the answer.
    this.#exchange.requests.authNone(this.#plan.user);
    this.#opening = this.#exchange.reply();
    for (;;) {
      const method = this.#nextMethod();
      const early = method === "publickey" && this.#keys[0]?.blob !== undefined;
      if (this.#opening && !early) {
        if (this.#note(await this.#opening)) return;
        this.#opening = undefined;
      } else if (method === undefined) throw this.refusal();
      else if (await this.#attempt(method)) return;
    }
  }

  /** The error for a host that has refused all that we have, or has hung up over too many failures. */
  refusal(hostSaid?: string): Error {
    const { settings, user } = this.#plan;
    if (hostSaid && this.#guessedWrong) return new NeedsSystemSsh("it allows a single attempt, and not with a key");
    if (this.#canHandOver()) return new NeedsSystemSsh(this.#doubt);
    const lines = [
      ...(hostSaid ? [`The host said: ${hostSaid}`] : []),
      `The host accepts: ${printable(this.#offered?.join(", ") ?? "unknown")}`,
      ...(this.#tried.length > 0 ? this.#tried : ["There was no key or password to offer."]),
    ];
    const tooMany = hostSaid !== undefined && this.#keys.length > 0;
    return new VibexError("login_refused", `${settings.alias} refused the login as ${user}.`, {
      detail: lines.join("\n"),
      next: tooMany
        ? "Name the right key with IdentityFile in your ssh config, and set IdentitiesOnly yes."
        : undefined,
    });
  }

  get #prompts(): number {
    const { settings } = this.#plan;
    return settings.isOn("batchmode") ? 0 : Number(settings.get("numberofpasswordprompts") ?? 3);
  }

  #nextMethod(): string | undefined {
    const { settings } = this.#plan;
    const preferred = settings.get("preferredauthentications")
      ? settings.list("preferredauthentications")
      : DEFAULT_METHODS;
    for (const method of preferred.filter((name) => this.#offered?.includes(name) ?? true)) {
      if (method === "gssapi-with-mic" && this.#offered && settings.isOn("gssapiauthentication"))
        this.#doubt = "it takes Kerberos";
      if (method === "publickey" && this.#keys.length > 0) return method;
      if ((method === "keyboard-interactive" || method === "password") && this.#triesLeft[method] > 0)
        return this.#canHandOver() ? undefined : method;
    }
    return undefined;
  }

  #canHandOver(): boolean {
    return this.#doubt !== undefined && this.#plan.settings.hasSsh;
  }

  /** Resolves with whether we are in. */
  async #attempt(method: string): Promise<boolean> {
    if (method === "password") return this.#note(await this.#tryPassword());
    if (method === "keyboard-interactive") return this.#note(await this.#tryQuestions());
    const [identity] = this.#keys.splice(0, 1);
    const reply = identity && (await this.#tryKey(identity));
    return reply !== undefined && this.#note(reply);
  }

  #note(reply: AuthReply): boolean {
    this.#clock.progressed();
    if (reply.type === "failure") this.#offered = reply.methods;
    return reply.type === "success";
  }

  async #tryKey(identity: Identity): Promise<AuthReply | undefined> {
    const { settings, user } = this.#plan;
    const { requests, hostAccepts } = this.#exchange;
    const skip = (why: string) => void this.#tried.push(`${identity.name}: ${why}`);
    let key: ParsedKey | undefined;
    if ("text" in identity && !(identity.encrypted && identity.blob)) {
      key = await this.#unlock(identity);
      if (!key) return skip("cannot be opened");
    }
    const blob = key?.getPublicSSH() ?? identity.blob;
    const algorithm = blob && signatureAlgorithm(keyType(blob), settings, hostAccepts);
    if (!blob || !algorithm) return skip("no signature algorithm in common with the host");
    if (isRsaShorterThan(Number(settings.get("requiredrsasize") ?? 1024), blob)) return skip("too short");

    // A key that is at hand signs at once. One that may trouble the user waits until the host says that it will do.
    if (!key) {
      requests.authPK(user, blob, algorithm);
      const reply = await this.#replyToKey(identity);
      if (reply.type !== "key-acceptable") return reply;
      if ("text" in identity) key = await this.#unlock(identity);
    }
    const request = Promise.withResolvers<[Buffer, (signature: Buffer) => void]>();
    requests.authPK(user, blob, algorithm, (data, send) => request.resolve([data, send]));
    const [data, send] = await request.promise;
    const signature =
      "agent" in identity
        ? await this.#clock.hold(() => signWithAgent(identity, data, algorithm))
        : key && signWithKey(key, data, algorithm);
    // An agent signs with a key that is bound to certain hosts only when ssh itself asks.
    if (!signature && "agent" in identity) this.#doubt = `the agent would not sign with ${identity.name}`;
    if (!signature) return skip("the host would take it, but it could not be unlocked");
    send(signature);
    return await this.#replyToKey(identity);
  }

  async #replyToKey(identity: Identity): Promise<AuthReply> {
    const opening = await this.#opening;
    this.#opening = undefined;
    if (opening && this.#note(opening)) return opening;
    this.#guessedWrong = !this.#offered?.includes("publickey");
    const reply = await this.#exchange.reply();
    if (reply.type === "failure") {
      // The host may still want this key after another method.
      if (this.#guessedWrong) this.#keys.unshift(identity);
      else this.#tried.push(`${identity.name}: ${reply.partial ? "accepted, but more is needed" : "refused"}`);
    }
    this.#guessedWrong = false;
    return reply;
  }

  async #unlock(file: FileIdentity): Promise<ParsedKey | undefined> {
    if (!file.encrypted) return openKey(file);
    for (let tries = this.#prompts; tries > 0; tries--) {
      const passphrase = await this.#user
        .ask(`Enter passphrase for key '${file.name}':`, true, `passphrase ${file.name}`)
        .catch((error: unknown) => {
          if (hasCode(error, "answer_needed") && this.#keys.length > 0) return "";
          throw error;
        });
      // As in ssh, an empty passphrase passes the key over.
      if (passphrase === "") break;
      const key = openKey(file, passphrase);
      if (key) return key;
    }
    return undefined;
  }

  async #tryPassword(): Promise<AuthReply> {
    const { user, hostname, settings } = this.#plan;
    this.#triesLeft.password--;
    this.#exchange.requests.authPassword(
      user,
      await this.#user.ask(`${user}@${hostname}'s password:`, true, "password"),
    );
    this.#clock.awaitApproval();
    const reply = await this.#exchange.reply();
    if (reply.type === "password-expired") {
      throw new VibexError("login_refused", `The password of ${user} on ${settings.alias} has expired.`, {
        next: "Log in once with plain ssh to change it.",
      });
    }
    return this.#report("password", reply);
  }

  async #tryQuestions(): Promise<AuthReply> {
    const { requests } = this.#exchange;
    this.#triesLeft["keyboard-interactive"]--;
    requests.authKeyboard(this.#plan.user);
    let reply = await this.#exchange.reply();
    if (reply.type !== "questions") this.#triesLeft["keyboard-interactive"] = 0;
    while (reply.type === "questions") {
      if (reply.text) this.#user.notice(printable(reply.text));
      const answers: string[] = [];
      for (const { prompt, echo } of reply.prompts) {
        const keepAs = asksForPassword(prompt) ? "password" : undefined;
        answers.push(await this.#user.ask(printable(prompt).trim(), !echo, keepAs));
      }
      requests.authInfoRes(answers);
      this.#clock.awaitApproval();
      reply = await this.#exchange.reply();
    }
    return this.#report("keyboard-interactive", reply);
  }

  #report(method: string, reply: AuthReply): AuthReply {
    if (reply.type === "failure")
      this.#tried.push(`${method}: ${reply.partial ? "accepted, but more is needed" : "refused"}`);
    return reply;
  }
}
