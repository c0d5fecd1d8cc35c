import { accessSync, constants } from "node:fs";
import { hasCode, VibexError } from "#protocol/errors.ts";
import type { Layout } from "./layout.ts";

/**
 * Names the cause of an unexplained failure, if the server's own folder is read-only. That shows in too many ways to
 * list: a socket that refuses, a lock, a log or the database.
 */
export function blameReadOnlyFolder({ stateDir, runDir }: Layout, error: VibexError): VibexError {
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
