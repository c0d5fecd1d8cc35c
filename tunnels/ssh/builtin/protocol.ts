import type { Client, Prompt } from "ssh2";

/**
 * The message layer under ssh2's client. It is not public, so the lockfile's version is the one that counts and the
 * link tests cover each use. The client's own login takes three more round trips, drops a partial success after an
 * agent's key and hides rounds that have no prompt; and its `exec` fails when the host refuses a variable.
 */
export interface Protocol {
  readonly _handlers: Handlers;
  /** Set during a key exchange. */
  readonly _kexinit: Buffer | undefined;
  readonly _cipher: { encrypt(packet: Buffer): void };
  readonly _packetRW: {
    write: { allocStart: number; alloc(length: number): Buffer; finalize(packet: Buffer): Buffer };
  };
  authNone(user: string): void;
  /** Without `sign`, asks whether the key would do. */
  authPK(
    user: string,
    key: Buffer,
    algorithm: string,
    sign?: (data: Buffer, send: (signature: Buffer) => void) => void,
  ): void;
  authPassword(user: string, password: string): void;
  authKeyboard(user: string): void;
  authInfoRes(answers: readonly string[]): void;
  env(channel: number, name: string, value: string, wantReply: boolean): void;
  exec: (channel: number, command: string, wantReply: boolean) => void;
}

interface Handlers {
  EXT_INFO: (from: Protocol, extensions: readonly { name: string; algs?: string[] }[]) => void;
  SERVICE_ACCEPT: () => void;
  USERAUTH_FAILURE: (from: Protocol, methods: string[], partial: boolean) => void;
  USERAUTH_PK_OK: () => void;
  USERAUTH_INFO_REQUEST: (from: Protocol, name: string, instructions: string, prompts: Prompt[]) => void;
  USERAUTH_PASSWD_CHANGEREQ: () => void;
  GLOBAL_REQUEST: (from: Protocol, name: string, wantReply: boolean, data: unknown) => void;
}

/** Exists once `connect` has been called. */
export function protocolOf(client: Client): Protocol {
  return (client as Client & { _protocol: Protocol })._protocol;
}

/** For ssh anything that arrives is a sign of life. ssh2 counts only replies, which may wait behind an upload. */
export function heardFromHost(client: Client): void {
  (client as Client & { _resetKA(): void })._resetKA();
}

/**
 * Until a session starts, sshd holds each message back until the one before is acknowledged, and TCP waits 40 ms with
 * that unless there is something to send. This sends SSH_MSG_IGNORE, which ssh2 has no method for.
 */
export function acknowledge(protocol: Protocol): void {
  if (protocol._kexinit) return;
  const { write } = protocol._packetRW;
  const packet = write.alloc(5);
  packet.set([2, 0, 0, 0, 0], write.allocStart);
  protocol._cipher.encrypt(write.finalize(packet));
}
