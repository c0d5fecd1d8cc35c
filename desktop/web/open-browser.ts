import { mkdir, mkdtempDisposable, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import open from "open";

/**
 * Opens a link in the user's browser by way of a private page that redirects to it, since other users can read a
 * program's arguments. Disposing removes the page.
 */
export async function openBrowser(link: string, home: string): Promise<AsyncDisposable> {
  await mkdir(home, { recursive: true, mode: 0o700 });
  const folder = await mkdtempDisposable(join(home, "link-"));
  const page = join(folder.path, "vibex.html");
  await writeFile(page, `<!doctype html><meta http-equiv="refresh" content="0;url=${link}">`, { mode: 0o600 });
  // Where no browser opens, the link has been printed.
  await open(pathToFileURL(page).href).catch(() => {});
  return folder;
}
