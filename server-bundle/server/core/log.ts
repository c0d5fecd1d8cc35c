import type { Writable } from "node:stream";
import pino, { type Logger } from "pino";
import { createStream } from "rotating-file-stream";
import type { Layout } from "../../host/layout.ts";

const SECRET_FIELDS = ["pairingCode", "password", "apiKey", "token", "privateKey", "env", "input", "text", "headers"];
/** Credentials inside a URL, and keys in the forms that providers issue. */
const SECRET_TEXT = /(?<=:\/\/)[^\s/@"]+(?=@)|\b(?:sk-|gh[pousr]_|github_pat_|AIza)[\w-]{16,}/g;

/** JSON lines in `server.log`: 1 MiB a file, three older files kept. Log names and codes, never what users sent. */
export function openLog(layout: Layout): Logger {
  const open = (): Writable => {
    const stream: Writable = createStream("server.log", { path: layout.logDir, size: "1M", rotate: 3, mode: 0o600 });
    // A log that cannot be written, as on a full disk, is no reason to stop serving.
    return stream.on("error", () => {});
  };
  let file = open();
  return pino(
    {
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      redact: SECRET_FIELDS.flatMap((field) => [field, `*.${field}`]),
    },
    {
      write(line) {
        if (file.destroyed) file = open();
        file.write(line.replace(SECRET_TEXT, "[Redacted]"));
      },
    },
  );
}
