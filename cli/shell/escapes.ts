const TILDE = 0x7e;
const COMMANDS = new Map<number, EscapeCommand>([
  [0x2e, "detach"],
  [0x72, "reset"],
]);
const PASTE_START = "\x1b[200~";
const PASTE_END = "\x1b[201~";

export type EscapeCommand = "detach" | "reset";

/**
 * Finds ssh-style escapes in typed input: a tilde at the start of a line, then a key. Pasted text is never an escape.
 */
export class Escapes {
  #atLineStart = true;
  #holdsTilde = false;
  #isPasting = false;
  #recent = "";

  /** Returns the input to send to the terminal, and any escape command. Input after `detach` is dropped. */
  scan(input: Uint8Array): { typed: Uint8Array; command?: EscapeCommand } {
    const typed: number[] = [];
    let command: EscapeCommand | undefined;
    for (const byte of input) {
      if (this.#holdsTilde) {
        this.#holdsTilde = false;
        const found = COMMANDS.get(byte);
        command = found ?? command;
        if (found === "detach") break;
        if (found) continue;
        if (byte !== TILDE) typed.push(TILDE);
      } else if (byte === TILDE && this.#atLineStart && !this.#isPasting) {
        this.#holdsTilde = true;
        continue;
      }
      typed.push(byte);
      this.#atLineStart = byte === 0x0d || byte === 0x0a;
      this.#recent = this.#recent.slice(1 - PASTE_START.length) + String.fromCharCode(byte);
      if (this.#recent === PASTE_START || this.#recent === PASTE_END) this.#isPasting = this.#recent === PASTE_START;
    }
    return { typed: Uint8Array.from(typed), command };
  }
}
