import { type ErrorCode, VibexError } from "../errors.ts";

const DENIED = ["file_denied", "permission denied"] as const;

const SYSTEM_ERRORS: Readonly<Record<string, readonly [ErrorCode, string]>> = {
  ENOENT: ["file_not_found", "no such file or folder"],
  EEXIST: ["file_exists", "already exists"],
  EACCES: DENIED,
  EPERM: DENIED,
  EROFS: ["file_denied", "the file system is read-only"],
  EISDIR: ["file_wrong_kind", "is a folder"],
  ENOTDIR: ["file_wrong_kind", "a file is where a folder is needed"],
  ENXIO: ["file_wrong_kind", "is not a regular file"],
  ENOTEMPTY: ["folder_not_empty", "the folder is not empty"],
  ENOSPC: ["disk_full", "the disk is full"],
  EDQUOT: ["disk_full", "the quota is used up"],
  ELOOP: ["file_failed", "its symbolic links form a loop"],
  ENAMETOOLONG: ["file_failed", "the name is too long"],
  EXDEV: ["file_failed", "cannot be moved to another file system"],
};

/** Turns a failed system call into an error that names the path as the user gave it. */
export function fileError(thrown: unknown, path: string): VibexError {
  if (!(thrown instanceof Error && "syscall" in thrown)) return VibexError.from(thrown);
  const [code, reason] = explain(thrown);
  return new VibexError(code, `${JSON.stringify(path || ".")}: ${reason}.`, { cause: thrown });
}

/** Why a system call failed, without the path. */
export function failureReason(thrown: unknown): string {
  return explain(thrown)[1];
}

/** Runs file operations whose failures are about one path. */
export async function onFile<Result>(path: string, task: () => Promise<Result>): Promise<Result> {
  try {
    return await task();
  } catch (error) {
    throw fileError(error, path);
  }
}

function explain(thrown: unknown): readonly [ErrorCode, string] {
  const known = thrown instanceof Error && "code" in thrown ? SYSTEM_ERRORS[String(thrown.code)] : undefined;
  return known ?? ["file_failed", VibexError.from(thrown).message];
}
