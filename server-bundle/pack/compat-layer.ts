import { existsSync, readFileSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { posix } from "node:path";
import { VibexError } from "#protocol/errors.ts";
import type { LayerFile } from "./archive.ts";
import { readDebianPackages } from "./debian-packages.ts";
import { isThisMachine, type PackContext, type Recipe } from "./recipe.ts";

/** The minor version of Debian 12's glibc. */
export const COMPAT_GLIBC_MINOR = 36;
const SUITE = "bookworm";
const PACKAGES = ["libc6", "libstdc++6", "libgcc-s1", "gcc-12-base", "base-files"];

/** All that Node and the add-ons link to. The official Node takes the last two from the host, and Alpine has neither. */
export const COMPAT_LIBRARIES = [
  "libc.so.6",
  "libm.so.6",
  "libdl.so.2",
  "libpthread.so.0",
  "librt.so.1",
  "libutil.so.1",
  "libstdc++.so.6",
  "libgcc_s.so.1",
];

const CPUS = {
  x64: { architecture: "amd64", triplet: "x86_64-linux-gnu", loader: "ld-linux-x86-64.so.2" },
  arm64: { architecture: "arm64", triplet: "aarch64-linux-gnu", loader: "ld-linux-aarch64.so.1" },
};

const LICENCES = {
  "licences/glibc": "/usr/share/doc/libc6/copyright",
  "licences/gcc": "/usr/share/doc/gcc-12-base/copyright",
  "licences/LGPL-2.1": "/usr/share/common-licenses/LGPL-2.1",
  "licences/GPL-3": "/usr/share/common-licenses/GPL-3",
};

const NOTICE = `These are unmodified files of the Debian 12 packages libc6, libstdc++6 and libgcc-s1.
Their source is at https://sources.debian.org/src/glibc/ and https://sources.debian.org/src/gcc-12/.
You may replace them with any build that is compatible.
`;

/**
 * The recipe for Debian 12's loader and libraries. They come from this machine if it runs Debian 12 on the right CPU,
 * and otherwise from Debian's packages.
 */
export function compatRecipe(context: PackContext): Recipe {
  const cpu = CPUS[context.platform === "linux-x64" ? "x64" : "arm64"];
  const sources = Object.entries({
    "ld.so": `/lib/${cpu.triplet}/${cpu.loader}`,
    ...Object.fromEntries(COMPAT_LIBRARIES.map((name) => [name, `/lib/${cpu.triplet}/${name}`])),
    ...LICENCES,
  });
  const isHere = isThisMachine(context.platform) && isDebian12() && sources.every(([, from]) => existsSync(from));
  return {
    cacheKey: isHere ? sources.map(([, from]) => statSync(from).mtimeMs) : SUITE,
    async files() {
      const read = isHere ? (path: string) => readFile(path) : await packagedFiles(cpu.architecture, context);
      const files: LayerFile[] = [{ path: "licences/NOTICE", contents: Buffer.from(NOTICE) }];
      for (const [path, from] of sources)
        files.push({ path, contents: await read(from), executable: !(path in LICENCES) });
      return files;
    },
  };
}

function isDebian12(): boolean {
  return existsSync("/etc/os-release") && /^VERSION_CODENAME=bookworm$/m.test(readFileSync("/etc/os-release", "utf8"));
}

/** Reads a file as it would be found once installed: `/lib` is `/usr/lib`, and `libstdc++.so.6` links to `….so.6.0.30`. */
async function packagedFiles(architecture: string, context: PackContext): Promise<(path: string) => Buffer> {
  const files = await readDebianPackages({ suite: SUITE, architecture, names: PACKAGES }, context);
  const merged = (path: string) =>
    posix
      .join("/", path)
      .replace(/^\/usr\//, "/")
      .replace(/(\.so\.\d+)[.\d]+$/, "$1");
  const installed = new Map([...files].map(([path, contents]) => [merged(path), contents]));
  return (path) => {
    const contents = installed.get(merged(path));
    if (!contents) throw new VibexError("download_corrupt", `Debian's packages do not hold ${path}.`);
    return contents;
  };
}
