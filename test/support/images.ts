import { createHash } from "node:crypto";
import { mkdtempDisposable, readdir, readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { isPrivateEngine } from "./engine.ts";
import { repositoryRoot } from "./folders.ts";
import { takeLock } from "./lock.ts";

const context = join(repositoryRoot, "docker");

const recipes = {
  debian12: {
    file: "debian.Dockerfile",
    suite: "bookworm",
    packages: "git vim less tmux zsh fish tcsh netcat-openbsd",
  },
  debian11: { file: "debian.Dockerfile", suite: "bullseye", packages: "" },
  debian13: { file: "debian.Dockerfile", suite: "trixie", packages: "" },
  busybox: { file: "busybox.Dockerfile", suite: "bookworm", packages: "" },
};

export type ImageName = keyof typeof recipes;

/** The tag of a test image, which is built if this engine has none from the present docker/ folder. */
export async function imageTag(name: ImageName): Promise<string> {
  const { file, suite, packages } = recipes[name];
  const hash = createHash("sha256").update(JSON.stringify(recipes[name]));
  for (const entry of (await readdir(context)).sort()) hash.update(entry).update(await readFile(join(context, entry)));
  return imageOnce(`vibex-test-${name}:${hash.digest("hex").slice(0, 12)}`, async (tag) => {
    await buildImage(tag, join(context, file), { BASE: await baseImage(suite), PACKAGES: packages });
  });
}

/** All at once: each spends much of its time waiting for a mirror or the disk. */
export async function makeEveryImage(): Promise<void> {
  await Promise.all((Object.keys(recipes) as ImageName[]).map(imageTag));
}

/** The Dockerfile's folder is the context. */
export async function buildImage(tag: string, dockerfile: string, values: Record<string, string>): Promise<void> {
  const args = Object.entries(values).map(([name, value]) => `--build-arg=${name}=${value}`);
  // The private engine's own network leads nowhere, and apt needs its mirror.
  if (isPrivateEngine()) args.push("--network=host");
  await execa("docker", ["build", "--force-rm", ...args, "-t", tag, "-f", dockerfile, dirname(dockerfile)]);
}

/** A bare Debian. The private engine may have no registry in reach, so its bases come from Debian's packages. */
export async function baseImage(suite: string): Promise<string> {
  if (!isPrivateEngine()) return imageOnce(`debian:${suite}-slim`, (tag) => execa("docker", ["pull", tag]));
  const slim = ["doc", "man", "locale"].map((folder) => `--dpkgopt=path-exclude=/usr/share/${folder}/*`);
  return imageOnce(`vibex-test-base:${suite}`, async (tag) => {
    await using folder = await mkdtempDisposable(join(tmpdir(), "vibex-base-"));
    const archive = join(folder.path, "root.tar");
    await execa("mmdebstrap", ["--variant=apt", "--dpkgopt=force-unsafe-io", ...slim, suite, archive], {
      stdin: "ignore",
    });
    await execa("docker", ["import", archive, tag]);
  });
}

/** Makes an image unless the engine has it, once however many processes ask. */
export async function imageOnce(tag: string, make: (tag: string) => Promise<unknown>): Promise<string> {
  const exists = async () => !(await execa("docker", ["image", "inspect", tag], { reject: false })).failed;
  if (await exists()) return tag;
  await using _lock = await takeLock(tag.replace(":", "-"));
  if (await exists()) return tag;
  console.error(`Making the image ${tag}. Later runs reuse it.`);
  await make(tag);
  return tag;
}
