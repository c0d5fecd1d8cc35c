import { hash } from "node:crypto";
import { mkdtempDisposable, readdir } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import type { Platform } from "#protocol/installation/manifest.ts";
import type { LayerFile } from "#server-bundle/pack/archive.ts";
import { readBuildRecord } from "#server-bundle/pack/build-record.ts";
import { compatRecipe } from "#server-bundle/pack/compat-layer.ts";
import { nativeRecipe } from "#server-bundle/pack/native-layer.ts";
import { runtimeRecipe } from "#server-bundle/pack/runtime-layer.ts";
import { closedPort } from "#test/support/proxy.ts";
import { startFileServer } from "./file-server.ts";
import { archiveOf, startDebianMirror, startNodeMirror } from "./mirrors.ts";

const other =
  process.arch === "x64"
    ? ({ cpu: "arm64", debian: "arm64", triplet: "aarch64-linux-gnu", loader: "ld-linux-aarch64.so.1" } as const)
    : ({ cpu: "x64", debian: "amd64", triplet: "x86_64-linux-gnu", loader: "ld-linux-x86-64.so.2" } as const);

afterEach(() => vi.unstubAllEnvs());

async function packContext(platform: Platform = `linux-${other.cpu}`) {
  const folder = await mkdtempDisposable(join(tmpdir(), "vx-"));
  return { platform, downloads: folder.path, report() {}, [Symbol.asyncDispose]: () => folder.remove() };
}

const asText = (files: LayerFile[]) =>
  Object.fromEntries(files.map(({ path, contents }) => [path, contents.toString()]));
const programs = (files: LayerFile[]) =>
  files
    .filter((file) => file.executable)
    .map((file) => file.path)
    .sort();

describe("Node", () => {
  test("comes from the mirror with its licence, and is downloaded once", async () => {
    await using context = await packContext();
    await using mirror = await startNodeMirror(context.platform, "the program");
    vi.stubEnv("NODEJS_ORG_MIRROR", `${mirror.url}/`);
    const files = await runtimeRecipe(context).files();
    expect(asText(files)).toEqual({ "bin/node": "the program", LICENSE: "Node's licence" });
    expect(programs(files)).toEqual(["bin/node"]);
    expect(await runtimeRecipe(context).files()).toEqual(files);
    expect(mirror.requests.filter(({ path }) => path === mirror.archivePath)).toHaveLength(1);
  });

  test("is neither used nor kept if it fails its checksum, and the mirror's password is not shown", async () => {
    await using context = await packContext();
    await using mirror = await startNodeMirror(context.platform, "the program");
    mirror.files.set(mirror.archivePath, "something else");
    vi.stubEnv("NODEJS_ORG_MIRROR", mirror.url.replace("//", "//me:s%40cret@"));
    const error = await runtimeRecipe(context)
      .files()
      .catch((thrown) => thrown);
    expect(error.code).toBe("download_corrupt");
    expect(error.message).not.toContain("cret");
    expect(mirror.requests[0]?.authorization).toBe(`Basic ${btoa("me:s@cret")}`);
    expect(await readdir(context.downloads)).toEqual([]);
  });

  test("out of reach is an error that says why", async () => {
    await using context = await packContext();
    vi.stubEnv("NODEJS_ORG_MIRROR", `http://127.0.0.1:${await closedPort()}`);
    await expect(runtimeRecipe(context).files()).rejects.toMatchObject({
      code: "download_failed",
      message: expect.stringContaining("ECONNREFUSED"),
    });
    vi.stubEnv("NODEJS_ORG_MIRROR", "no scheme");
    await expect(runtimeRecipe(context).files()).rejects.toThrow("NODEJS_ORG_MIRROR is not an http or https URL");
  });
});

describe("the compat layer", () => {
  const lib = `./lib/${other.triplet}`;
  const glibc = [
    other.loader,
    "libc.so.6",
    "libm.so.6",
    "libdl.so.2",
    "libpthread.so.0",
    "librt.so.1",
    "libutil.so.1",
    "libanl.so.1",
  ];
  const packages = {
    libc6: {
      ...Object.fromEntries(glibc.map((name) => [`${lib}/${name}`, name])),
      "./usr/share/doc/libc6/copyright": "glibc's",
    },
    "libstdc++6": { [`./usr/lib/${other.triplet}/libstdc++.so.6.0.30`]: "C++" },
    "libgcc-s1": { [`${lib}/libgcc_s.so.1`]: "unwinder" },
    "gcc-12-base": { "./usr/share/doc/gcc-12-base/copyright": "GCC's" },
    "base-files": { "./usr/share/common-licenses/LGPL-2.1": "LGPL", "./usr/share/common-licenses/GPL-3": "GPL" },
  };

  test("is made from Debian's packages, with their licences", async () => {
    await using context = await packContext();
    await using mirror = await startDebianMirror(other.debian, packages);
    vi.stubEnv("VIBEX_DEBIAN_MIRROR", mirror.url);
    const files = await compatRecipe(context).files();
    expect(asText(files)).toMatchObject({
      "ld.so": other.loader,
      "libstdc++.so.6": "C++",
      "licences/glibc": "glibc's",
      "licences/LGPL-2.1": "LGPL",
    });
    expect(programs(files)).toContain("ld.so");
    expect(asText(files)).not.toHaveProperty(["libanl.so.1"]);
  });

  test.for(["/pool/libc6.deb", `/dists/bookworm/main/binary-${other.debian}/Packages.xz`, "/dists/bookworm/InRelease"])(
    "is refused when %s is not what it should be",
    async (path) => {
      await using context = await packContext();
      await using mirror = await startDebianMirror(other.debian, packages);
      mirror.files.set(path, "<html>Please log in to this network</html>");
      vi.stubEnv("VIBEX_DEBIAN_MIRROR", mirror.url);
      await expect(compatRecipe(context).files()).rejects.toMatchObject({ code: "download_corrupt" });
    },
  );
});

test("the native layer has only that platform's add-ons, and the ripgrep that the lockfile names", async () => {
  const platform = `darwin-${other.cpu}` as const;
  await using context = await packContext(platform);
  await using registry = await startFileServer();
  const name = `@vscode/ripgrep-${platform}`;
  const description = { name, version: "1.0.0" };
  const tarball = await archiveOf({
    "package/package.json": JSON.stringify(description),
    "package/bin/rg": "rg",
    "package/LICENSE": "MIT",
  });
  const versions = { "1.0.0": { ...description, dist: { tarball: `${registry.url}/rg.tgz` } } };
  registry.files.set(`/${name}`, JSON.stringify({ name, versions })).set("/rg.tgz", tarball);
  vi.stubEnv("npm_config_registry", registry.url);
  vi.stubEnv("npm_config_userconfig", join(context.downloads, "npmrc"));
  vi.stubEnv("npm_config_cache", join(context.downloads, "npm"));
  const lockedTo = (contents: Buffer) => ({
    ...readBuildRecord(),
    ripgrep: { [platform]: { version: "1.0.0", integrity: `sha512-${hash("sha512", contents, "base64")}` } },
  });

  const files = await nativeRecipe(context, lockedTo(tarball)).files();
  expect(asText(files)["bin/rg"]).toBe("rg");
  expect(programs(files)).toEqual([
    `better-sqlite3/prebuilds/${platform}.node`,
    "bin/rg",
    `node-pty/prebuilds/${platform}/pty.node`,
    `node-pty/prebuilds/${platform}/spawn-helper`,
  ]);
  await expect(nativeRecipe(context, lockedTo(Buffer.from("another"))).files()).rejects.toMatchObject({
    code: "download_corrupt",
  });
});
