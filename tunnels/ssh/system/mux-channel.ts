import type { Socket } from "node:net";
import { Duplex } from "node:stream";
import { printable } from "#node-common/printable.ts";
import { VibexError } from "#protocol/errors.ts";
import { encodeFields, readStrings } from "../wire.ts";

// From OpenSSH's PROTOCOL.mux. After MUX_C_PROXY, a control connection carries the messages of RFC 4254 in the clear.
const MUX = { hello: 1, version: 4, proxy: 0x1000_000f, proxyGranted: 0x8000_000f };
const CHANNEL = {
  open: 90,
  opened: 91,
  refused: 92,
  adjust: 93,
  data: 94,
  eof: 96,
  close: 97,
  request: 98,
  failure: 100,
};
const WINDOW_BYTES = 4 * 1024 * 1024;
const PACKET_BYTES = 32 * 1024;

/**
 * A channel to a Unix socket on the host, over its own control connection to a running ssh. Unlike a `-L` forward, it
 * needs no second process, and it reports whether the host could open the socket.
 */
export class MuxChannel extends Duplex {
  readonly #control: Socket;
  readonly #opened = Promise.withResolvers<Duplex>();
  #unparsed: Buffer = Buffer.alloc(0);
  #muxRepliesLeft = 2;
  #remoteId = 0;
  #sendWindow = 0;
  #sendPacketBytes = PACKET_BYTES;
  #unsent: { bytes: Buffer; done: (error?: Error) => void } | undefined;
  #bytesSinceWindowAdjust = 0;

  static open(control: Socket, path: string): Promise<Duplex> {
    return new MuxChannel(control, path).#opened.promise;
  }

  private constructor(control: Socket, path: string) {
    super();
    this.#control = control;
    this.on("error", () => {});
    control.on("data", (chunk: Buffer) => this.#receive(chunk));
    control.on("close", () => {
      this.#opened.reject(new VibexError("socket_unavailable", `ssh did not open ${path}.`));
      this.push(null);
      if (this.readableEnded) this.destroy();
      else this.once("end", () => this.destroy());
    });
    control.write(encodeFields(encodeFields(MUX.hello, MUX.version), encodeFields(MUX.proxy, 0)));
    this.#send(CHANNEL.open, "direct-streamlocal@openssh.com", 0, WINDOW_BYTES, PACKET_BYTES, path, "", 0);
  }

  override _read(): void {
    if (this.#bytesSinceWindowAdjust < WINDOW_BYTES / 8) return;
    this.#send(CHANNEL.adjust, this.#remoteId, this.#bytesSinceWindowAdjust);
    this.#bytesSinceWindowAdjust = 0;
  }

  override _write(bytes: Buffer, _encoding: string, done: (error?: Error) => void): void {
    this.#unsent = { bytes, done };
    this.#flush();
  }

  override _final(done: () => void): void {
    this.#send(CHANNEL.eof, this.#remoteId);
    done();
  }

  /** Ending the control connection makes ssh close the channel. */
  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#control.destroySoon();
    this.#unsent?.done(error ?? new Error("The channel is closed"));
    this.#unsent = undefined;
    done(error);
  }

  #receive(chunk: Buffer): void {
    this.#unparsed = this.#unparsed.length > 0 ? Buffer.concat([this.#unparsed, chunk]) : chunk;
    try {
      for (const packet of readStrings(this.#unparsed)) {
        this.#unparsed = this.#unparsed.subarray(4 + packet.length);
        // A channel message begins with a padding length (1 byte), its type (1) and our id for the channel (4).
        if (this.#muxRepliesLeft === 0) this.#handle(packet.readUInt8(1), packet.subarray(6));
        else if (--this.#muxRepliesLeft === 0 && packet.readUInt32BE() !== MUX.proxyGranted) this.#control.destroy();
      }
    } catch {
      this.#control.destroy();
    }
  }

  #handle(type: number, body: Buffer): void {
    if (type === CHANNEL.data) {
      this.#bytesSinceWindowAdjust += body.length - 4;
      this.push(body.subarray(4));
    } else if (type === CHANNEL.adjust) {
      this.#sendWindow += body.readUInt32BE();
      this.#flush();
    } else if (type === CHANNEL.opened) {
      this.#remoteId = body.readUInt32BE();
      this.#sendWindow = body.readUInt32BE(4);
      this.#sendPacketBytes = Math.min(body.readUInt32BE(8), PACKET_BYTES) || PACKET_BYTES;
      this.#opened.resolve(this);
    } else if (type === CHANNEL.refused) {
      const detail = printable(String(readStrings(body.subarray(4))[0] ?? ""));
      this.#opened.reject(new VibexError("socket_unavailable", undefined, { detail }));
      // Leave the control connection open. Otherwise ssh would try to close a channel that never opened, and exit.
    } else if (type === CHANNEL.request) {
      // sshd sends its ClientAliveInterval probes as channel requests, and a failure reply is enough for it.
      if (body.readUInt8(4 + body.readUInt32BE())) this.#send(CHANNEL.failure, this.#remoteId);
    } else if (type === CHANNEL.eof) this.push(null);
    else if (type === CHANNEL.close) {
      this.#send(CHANNEL.close, this.#remoteId);
      this.#control.destroySoon();
    }
  }

  #flush(): void {
    const unsent = this.#unsent;
    if (!unsent) return;
    while (unsent.bytes.length > 0 && this.#sendWindow > 0) {
      const piece = unsent.bytes.subarray(0, Math.min(this.#sendWindow, this.#sendPacketBytes));
      this.#send(CHANNEL.data, this.#remoteId, piece);
      this.#sendWindow -= piece.length;
      unsent.bytes = unsent.bytes.subarray(piece.length);
    }
    if (unsent.bytes.length > 0) return;
    this.#unsent = undefined;
    unsent.done();
  }

  #send(type: number, ...fields: (number | string | Buffer)[]): void {
    if (this.#control.writable)
      this.#control.write(encodeFields(Buffer.concat([Buffer.of(0, type), encodeFields(...fields)])));
  }
}
