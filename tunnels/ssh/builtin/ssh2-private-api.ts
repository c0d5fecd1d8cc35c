// Every use of ssh2's private parts is in this file. package.json pins ssh2 exactly, and
// test/links/ssh2-private-api.test.ts fails if one of these parts changes.
import type { Client, ParsedKey, Prompt } from "ssh2";

/** The message's number, and an empty string. */
const IGNORE_MESSAGE = [2, 0, 0, 0, 0];

/** The login messages that the client can send. */
export interface LoginRequests {
  authNone(user: string): void;
  /** Without `sign`, only asks whether the host would accept the key. */
  authPK(
    user: string,
    key: Buffer,
    algorithm: string,
    sign?: (data: Buffer, send: (signature: Buffer) => void) => void,
  ): void;
  authPassword(user: string, password: string): void;
  authKeyboard(user: string): void;
  authInfoRes(answers: readonly string[]): void;
}

/** Receives the host's login messages. Success is not among them: it is the client's public `ready` event. */
export interface LoginListener {
  onServiceAccepted(): void;
  onExtensions(extensions: readonly { name: string; algs?: string[] }[]): void;
  onFailure(methods: string[], partial: boolean): void;
  onKeyAcceptable(): void;
  onPasswordExpired(): void;
  onQuestions(name: string, instructions: string, prompts: Prompt[]): void;
}

/** The message layer under ssh2's client. */
interface Protocol extends LoginRequests {
  readonly _handlers: {
    SERVICE_ACCEPT: () => void;
    EXT_INFO: (from: Protocol, ...message: Parameters<LoginListener["onExtensions"]>) => void;
    USERAUTH_FAILURE: (from: Protocol, ...message: Parameters<LoginListener["onFailure"]>) => void;
    USERAUTH_PK_OK: () => void;
    USERAUTH_PASSWD_CHANGEREQ: () => void;
    USERAUTH_INFO_REQUEST: (from: Protocol, ...message: Parameters<LoginListener["onQuestions"]>) => void;
    GLOBAL_REQUEST: (from: Protocol, name: string, wantReply: boolean, data: unknown) => void;
  };
  /** Set during a key exchange. */
  readonly _kexinit: unknown;
  readonly _packetRW: {
    readonly write: { readonly allocStart: number; alloc(length: number): Buffer; finalize(packet: Buffer): Buffer };
  };
  readonly _cipher: { encrypt(packet: Buffer): void };
  env(channel: number, name: string, value: string, wantReply: boolean): void;
  exec: (channel: number, command: string, wantReply: boolean) => void;
}

/**
 * Replaces ssh2's own login, which takes three more round trips (773 ms against 460 ms at a 100 ms round trip). That
 * login also drops a partial success after an agent's key, and hides keyboard-interactive rounds that have no prompt.
 */
export function takeOverLogin(client: Client, listener: LoginListener): LoginRequests {
  const protocol = internals(client)._protocol;
  const handlers = protocol._handlers;
  handlers.SERVICE_ACCEPT = () => {
    acknowledge(protocol);
    listener.onServiceAccepted();
  };
  handlers.EXT_INFO = (_, extensions) => listener.onExtensions(extensions);
  handlers.USERAUTH_FAILURE = (_, methods, partial) => {
    acknowledge(protocol);
    listener.onFailure(methods, partial);
  };
  handlers.USERAUTH_PK_OK = () => listener.onKeyAcceptable();
  handlers.USERAUTH_PASSWD_CHANGEREQ = () => listener.onPasswordExpired();
  handlers.USERAUTH_INFO_REQUEST = (_, name, instructions, prompts) =>
    listener.onQuestions(name, instructions, prompts);
  return protocol;
}

/**
 * Chooses which of the keys that a host announces after the login it must prove that it holds. ssh2 asks for a proof of
 * all of them on every login, which delays the first socket by about 40 ms on loopback.
 */
export function filterAnnouncedHostKeys(client: Client, choose: (announced: Buffer[]) => Buffer[]): void {
  const handlers = internals(client)._protocol._handlers;
  const handle = handlers.GLOBAL_REQUEST;
  handlers.GLOBAL_REQUEST = (from, name, wantReply, data) => {
    if (name !== "hostkeys-00@openssh.com") return handle(from, name, wantReply, data);
    acknowledge(from);
    handle(from, name, wantReply, choose(((data ?? []) as ParsedKey[]).map((key) => key.getPublicSSH())));
  };
}

/**
 * Sends these variables before each command and, like ssh, asks for no reply. With ssh2's public `env` option, a host
 * that refuses one variable fails the command, and stock configs send LANG to every host.
 */
export function sendVariablesBeforeExec(client: Client, variables: ReadonlyMap<string, string | undefined>): void {
  const protocol = internals(client)._protocol;
  const exec = protocol.exec.bind(protocol);
  protocol.exec = (channel, ...rest) => {
    for (const [name, value = ""] of variables) protocol.env(channel, name, value, false);
    exec(channel, ...rest);
  };
}

/**
 * Tells ssh2 that the host is alive. ssh2 counts only replies to its requests, and a keepalive can queue behind an
 * upload, so ServerAliveInterval would otherwise end a healthy upload on a slow link.
 */
export function resetKeepalive(client: Client): void {
  internals(client)._resetKA();
}

/**
 * Sends SSH_MSG_IGNORE, for which ssh2 has no method, so that TCP acknowledges the host's last message at once. Until a
 * session starts, sshd holds each message back until the one before is acknowledged, and TCP delays that by 40 ms
 * unless it has something to send. This takes a login on loopback from 166 ms to 140 ms.
 */
function acknowledge(protocol: Protocol): void {
  if (protocol._kexinit) return;
  const { write } = protocol._packetRW;
  const packet = write.alloc(IGNORE_MESSAGE.length);
  packet.set(IGNORE_MESSAGE, write.allocStart);
  protocol._cipher.encrypt(write.finalize(packet));
}

/** These members exist once `connect` has been called. */
function internals(client: Client) {
  return client as Client & { readonly _protocol: Protocol; _resetKA(): void };
}
