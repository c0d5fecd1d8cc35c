import { createHash } from "node:crypto";

/** Reads SSH's length-prefixed strings, and stops at the first incomplete one. */
export function readStrings(bytes: Buffer): Buffer[] {
  const strings: Buffer[] = [];
  for (let start = 4; start <= bytes.length; ) {
    const end = start + bytes.readUInt32BE(start - 4);
    if (end > bytes.length) break;
    strings.push(bytes.subarray(start, end));
    start = end + 4;
  }
  return strings;
}

export function keyType(blob: Buffer): string {
  return readStrings(blob)[0]?.toString("latin1") ?? "";
}

export function fingerprint(blob: Buffer): string {
  return `SHA256:${createHash("sha256").update(blob).digest("base64").replace(/=+$/, "")}`;
}

/** Whether this is an RSA key with a modulus of fewer bits. */
export function isRsaShorterThan(bits: number, blob: Buffer): boolean {
  const [type, , modulus] = readStrings(blob);
  return String(type) === "ssh-rsa" && BigInt(`0x0${modulus?.toString("hex") ?? ""}`).toString(2).length < bits;
}

/** Writes numbers in 32 bits, and the rest as length-prefixed strings. */
export function encodeFields(...fields: readonly (number | string | Buffer)[]): Buffer {
  return Buffer.concat(
    fields.flatMap((field) => {
      const bytes = typeof field === "string" ? Buffer.from(field) : field;
      const head = Buffer.alloc(4);
      head.writeUInt32BE(typeof bytes === "number" ? bytes : bytes.length);
      return typeof bytes === "number" ? [head] : [head, bytes];
    }),
  );
}
