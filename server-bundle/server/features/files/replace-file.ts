import { randomBytes } from "node:crypto";
import { constants } from "node:fs";
import { access, mkdir, open, rename, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { hasCode } from "#protocol/errors.ts";

/**
 * Replaces a file's content atomically, keeping its mode and owner. `real` must have its symlinks resolved. `confirm`
 * runs after the new content is on disk and just before the rename. If it throws, the file is unchanged.
 */
export async function replaceFile(
  real: string,
  content: Uint8Array | string,
  confirm?: () => Promise<unknown>,
): Promise<void> {
  const old = await stat(real).catch((error: unknown) => {
    if (!hasCode(error, "ENOENT")) throw error;
  });
  // Check write permission explicitly, because a rename would replace even a write-protected file.
  await (old ? access(real, constants.W_OK) : mkdir(dirname(real), { recursive: true }));
  const sibling = join(dirname(real), `.vibex-${randomBytes(8).toString("hex")}.tmp`);
  try {
    {
      await using file = await open(sibling, "wx", old ? 0o600 : 0o666);
      await file.writeFile(content);
      if (old) {
        // Only root may change a file's owner, and some file systems have neither owners nor modes.
        await file.chown(-1, old.gid).catch(unlessUnsupported);
        await file.chown(old.uid, -1).catch(unlessUnsupported);
        await file.chmod(old.mode & 0o7777).catch(unlessUnsupported);
      }
      await file.sync();
    }
    await confirm?.();
    await rename(sibling, real);
  } catch (error) {
    await rm(sibling, { force: true });
    throw error;
  }
}

function unlessUnsupported(error: unknown): void {
  if (!hasCode(error, "EPERM", "EINVAL", "ENOSYS", "ENOTSUP")) throw error;
}
