import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./launcher/stamp.cjs";

// better-sqlite3 is prebuilt, and says so with `gypfile: false`. npm leaves that out whenever it writes the lockfile,
// and then, installing from the lockfile, runs node-gyp, which fails without Python, make and Node's headers.
const LOCKFILE = join(ROOT, "package-lock.json");
const UNMARKED = /^( +)"node_modules\/better-sqlite3": \{\n(?! +"gypfile")/m;

export function lockfileFaults(): string[] {
  const isUnmarked = UNMARKED.test(readFileSync(LOCKFILE, "utf8"));
  return isUnmarked ? ["package-lock.json would have npm compile better-sqlite3. Run `npm run prepare`."] : [];
}

export function mendLockfile(): void {
  const text = readFileSync(LOCKFILE, "utf8");
  if (UNMARKED.test(text)) writeFileSync(LOCKFILE, text.replace(UNMARKED, '$&$1  "gypfile": false,\n'));
}
