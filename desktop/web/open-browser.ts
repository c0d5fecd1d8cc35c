import { mkdir, mkdtempDisposable, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import open from "open";

/**
 * Opens a secret link in the user's browser. Other users can read a program's arguments, so the browser is given a
 * private file that redirects to the link. Disposing removes that file.
 */
export async function openBrowser(link: string, home: string): Promise<AsyncDisposable> {
  await mkdir(home, { recursive: true, mode: 0o700 });
  const folder = await mkdtempDisposable(join(home, "link-"));
  const page = join(folder.path, "vibex.html");
  await writeFile(page, `<!doctype html><meta http-equiv="refresh" content="0;url=${link}">`, { mode: 0o600 });
  // Failure is harmless, because the link has also been printed.
  await open(pathToFileURL(page).href).catch(() => {});
  return folder;
}
