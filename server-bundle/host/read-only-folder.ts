import { accessSync, constants } from "node:fs";
import { hasCode, VibexError } from "#protocol/errors.ts";
import type { Layout } from "./layout.ts";

/**
 * Turns an unexplained failure into `data_read_only` if the server's own folder is read-only. That cause has too many
 * symptoms to match one by one: a socket, a lock, a log or the database may fail.
 */
export function explainReadOnlyFolder({ stateDir, runDir }: Layout, error: VibexError): VibexError {
  const folder = hasCode(error, "internal", "lock_unavailable") && [stateDir, runDir].find(isReadOnly);
  if (!folder) return error;
  return new VibexError("data_read_only", `The server cannot write to ${folder}.`, { detail: error.message });
}

function isReadOnly(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return false;
  } catch (error) {
    return hasCode(error, "EACCES", "EROFS");
  }
}
