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
  readonly #attemptLog: string[];
  readonly #triesLeft: Record<"keyboard-interactive" | "password", number>;
  /** The methods that the host will accept next. Undefined until its first failure reply. */
  #offered: readonly string[] | undefined;
  /** The reply to the initial "none" request, until it has been handled. */
  #noneReply: Promise<AuthReply> | undefined;
  /** Why the system's ssh might log in where we cannot. */
  #reasonToTrySsh: string | undefined;
  /** Set while we await the reply to a key that was sent before the host said that it accepts no keys. */
  #sentUnwantedKey = false;

  constructor(exchange: AuthExchange, plan: LoginPlan, user: LoginUser, clock: LoginClock) {
    this.#exchange = exchange;
    this.#plan = plan;
    this.#user = user;
    this.#clock = clock;
    this.#keys = [...plan.identities.usable];
    this.#attemptLog = [...plan.identities.skipped];
    const tries = (option: string) => (plan.settings.isOn(option) ? this.#maxPrompts : 0);
    this.#triesLeft = {
      "keyboard-interactive": tries("kbdinteractiveauthentication"),
      password: tries("passwordauthentication"),
    };
  }

  async run(): Promise<void> {
    await this.#exchange.ready;
    // A "none" request asks which methods the host offers. To save a round trip, the first key does not wait for the
    // reply.
    this.#exchange.requests.authNone(this.#plan.user);
    this.#noneReply = this.#exchange.reply();
    for (;;) {
      const method = this.#nextMethod();
      const canSendKeyEarly = method === "publickey" && this.#keys[0]?.blob !== undefined;
      if (this.#noneReply && !canSendKeyEarly) {
        if (this.#handleReply(await this.#noneReply)) return;
        this.#noneReply = undefined;
      } else if (method === undefined) throw this.refusal();
      else if (await this.#attempt(method)) return;
    }
  }

  /** The error for a host that has refused every method, or has hung up after too many failures. */
  refusal(hostSaid?: string): Error {
    const { settings, user } = this.#plan;
    if (hostSaid && this.#sentUnwantedKey) return new NeedsSystemSsh("it allows a single attempt, and not with a key");
    if (this.#shouldTrySystemSsh()) return new NeedsSystemSsh(this.#reasonToTrySsh);
    const lines = [
      ...(hostSaid ? [`The host said: ${hostSaid}`] : []),
      `The host accepts: ${printable(this.#offered?.join(", ") ?? "unknown")}`,
      ...(this.#attemptLog.length > 0 ? this.#attemptLog : ["There was no key or password to offer."]),
    ];
    const tooMany = hostSaid !== undefined && this.#keys.length > 0;
    return new VibexError("login_refused", `${settings.alias} refused the login as ${user}.`, {
      detail: lines.join("\n"),
      next: tooMany
        ? "Name the right key with IdentityFile in your ssh config, and set IdentitiesOnly yes."
        : undefined,
    });
  }

  get #maxPrompts(): number {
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
        this.#reasonToTrySsh = "it takes Kerberos";
      if (method === "publickey" && this.#keys.length > 0) return method;
      if ((method === "keyboard-interactive" || method === "password") && this.#triesLeft[method] > 0)
        return this.#shouldTrySystemSsh() ? undefined : method;
    }
    return undefined;
  }

  #shouldTrySystemSsh(): boolean {
    return this.#reasonToTrySsh !== undefined && this.#plan.settings.hasSsh;
  }

  /** Resolves with whether the login has succeeded. */
  async #attempt(method: string): Promise<boolean> {
    if (method === "password") return this.#handleReply(await this.#tryPassword());
    if (method === "keyboard-interactive") return this.#handleReply(await this.#tryQuestions());
    const [identity] = this.#keys.splice(0, 1);
    const reply = identity && (await this.#tryKey(identity));
    return reply !== undefined && this.#handleReply(reply);
  }

  #handleReply(reply: AuthReply): boolean {
    this.#clock.progressed();
    if (reply.type === "failure") this.#offered = reply.methods;
    return reply.type === "success";
  }

  async #tryKey(identity: Identity): Promise<AuthReply | undefined> {
    const { settings, user } = this.#plan;
    const { requests, hostAccepts } = this.#exchange;
    const skip = (why: string) => void this.#attemptLog.push(`${identity.name}: ${why}`);
    let key: ParsedKey | undefined;
    if ("text" in identity && !(identity.encrypted && identity.blob)) {
      key = await this.#unlock(identity);
      if (!key) return skip("cannot be opened");
    }
    const blob = key?.getPublicSSH() ?? identity.blob;
    const algorithm = blob && signatureAlgorithm(keyType(blob), settings, hostAccepts);
    if (!blob || !algorithm) return skip("no signature algorithm in common with the host");
    if (isRsaShorterThan(Number(settings.get("requiredrsasize") ?? 1024), blob)) return skip("too short");

    // An unlocked key signs at once. A key in the agent or with a passphrase may prompt the user, so first ask whether
    // the host would accept it.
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
        ? await this.#clock.pauseDuring(() => signWithAgent(identity, data, algorithm))
        : key && signWithKey(key, data, algorithm);
    // An agent refuses to sign with a destination-bound key unless ssh itself asks.
    if (!signature && "agent" in identity) this.#reasonToTrySsh = `the agent would not sign with ${identity.name}`;
    if (!signature) return skip("the host would accept it, but it could not be unlocked");
    send(signature);
    return await this.#replyToKey(identity);
  }

  async #replyToKey(identity: Identity): Promise<AuthReply> {
    const noneReply = await this.#noneReply;
    this.#noneReply = undefined;
    if (noneReply && this.#handleReply(noneReply)) return noneReply;
    this.#sentUnwantedKey = !this.#offered?.includes("publickey");
    const reply = await this.#exchange.reply();
    if (reply.type === "failure") {
      // The host may still want this key after another method.
      if (this.#sentUnwantedKey) this.#keys.unshift(identity);
      else this.#attemptLog.push(`${identity.name}: ${reply.partial ? "accepted, but more is needed" : "refused"}`);
    }
    this.#sentUnwantedKey = false;
    return reply;
  }

  async #unlock(file: FileIdentity): Promise<ParsedKey | undefined> {
    if (!file.encrypted) return openKey(file);
    for (let tries = this.#maxPrompts; tries > 0; tries--) {
      const passphrase = await this.#user
        .ask(`Enter passphrase for key '${file.name}':`, true, `passphrase ${file.name}`)
        .catch((error: unknown) => {
          if (hasCode(error, "answer_needed") && this.#keys.length > 0) return "";
          throw error;
        });
      // As in ssh, an empty passphrase skips the key.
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
    return this.#recordFailure("password", reply);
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
    return this.#recordFailure("keyboard-interactive", reply);
  }

  #recordFailure(method: string, reply: AuthReply): AuthReply {
    if (reply.type === "failure")
      this.#attemptLog.push(`${method}: ${reply.partial ? "accepted, but more is needed" : "refused"}`);
    return reply;
  }
}
