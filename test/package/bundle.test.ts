import { existsSync } from "node:fs";
import { mkdir, mkdtempDisposable, readdir, readFile, rm, utimes, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import {
  type BundleRequest,
  findBundle,
  pruneCache,
  readBundle,
  verifyLayer,
} from "#orchestrator/install/bundle-source.ts";
import { Platform } from "#protocol/installation/manifest.ts";
import { repositoryRoot } from "#test/support/folders.ts";
import { shared } from "#test/support/shared.ts";

const platform = Platform.parse(`${process.platform}-${process.arch}`);
const folder = shared(() => mkdtempDisposable(join(tmpdir(), "vx-")));
const cache = () => join(folder().path, "a cache");
const find = (request: Partial<BundleRequest> = {}) =>
  findBundle({ platform, compat: true, cache: cache(), ...request });

function runBundle(...args: string[]) {
  const options = { cwd: folder().path, env: { VIBEX_CACHE: cache() }, reject: false };
  return execa("npm", ["--prefix", repositoryRoot, "run", "bundle", "--", "--platform", platform, ...args], options);
}

test("eight clients that find the cache empty get one bundle, and the next packs nothing", async () => {
  const bundles = await Promise.all(Array.from({ length: 8 }, () => find()));
  for (const bundle of bundles) expect(bundle.manifest).toEqual(bundles[0]!.manifest);
  for (const layer of bundles[0]!.manifest.layers) await verifyLayer({ ...bundles[0]!, repack: undefined }, layer);
  // The packer would not start with this signal.
  expect((await find({ signal: AbortSignal.abort() })).manifest).toEqual(bundles[0]!.manifest);
});

test("the app layer is under a megabyte, and the layers hold few files", async () => {
  const { manifest, layerPath } = await find();
  expect(manifest.layers.find(({ name }) => name === "app")!.bytes).toBeLessThan(1_000_000);
  const listings = await Promise.all(
    manifest.layers.map((layer) => execa("tar", ["-tzf", layerPath(layer)], { lines: true })),
  );
  expect(listings.flatMap(({ stdout }) => stdout).length).toBeLessThan(200);
});

test("the stripped Node still formats, sorts and decodes, on a host in any language", async () => {
  const { manifest, layerPath } = await find();
  await using unpacked = await mkdtempDisposable(join(folder().path, "runtime-"));
  await execa("tar", ["-xzf", layerPath(manifest.layers[0]!)], { cwd: unpacked.path });
  const script = `JSON.stringify([
    ["b10", "ä", "b9"].sort(new Intl.Collator(undefined, { numeric: true }).compare),
    new Date(0).toLocaleTimeString("en-GB", { timeZone: "Asia/Tokyo" }),
    new TextDecoder("shift_jis").decode(Uint8Array.of(0x82, 0xa0)),
    [...new Intl.Segmenter().segment("e\\u0301x")].length,
  ])`;
  const { stdout } = await execa(join(unpacked.path, "bin/node"), ["-p", script], { env: { LC_ALL: "ja_JP.UTF-8" } });
  expect(JSON.parse(stdout)).toEqual([["ä", "b9", "b10"], "09:00:00", "あ", 2]);
});

test("a cached archive that is damaged or gone is packed again, to the same hash", async () => {
  const bundle = await find();
  const [, native, app] = bundle.manifest.layers;
  await writeFile(bundle.layerPath(native!), "damaged");
  await verifyLayer(bundle, native!);
  expect((await readFile(bundle.layerPath(native!))).length).toBe(native!.bytes);
  await rm(bundle.layerPath(app!));
  expect((await find()).manifest).toEqual(bundle.manifest);
  expect(existsSync(bundle.layerPath(app!))).toBe(true);
});

test("`npm run bundle` with another version changes the app layer alone; damage to its folder is an error", async () => {
  expect(await runBundle("--version", "9.8.7", "--out", "out")).toMatchObject({ exitCode: 0 });
  const out = join(folder().path, "out");
  const bundle = await readBundle(out);
  const known = (await find()).manifest.layers.map(({ sha256 }) => sha256);
  const changed = bundle.manifest.layers.filter(({ sha256 }) => !known.includes(sha256));
  expect(bundle.manifest.version).toBe("9.8.7");
  expect(changed.map(({ name }) => name)).toEqual(["app"]);

  const invalid = { code: "bundle_invalid" };
  await verifyLayer(bundle, changed[0]!);
  await writeFile(bundle.layerPath(changed[0]!), "damaged");
  await expect(verifyLayer(bundle, changed[0]!)).rejects.toMatchObject(invalid);
  for (const manifest of ["{", "{}", JSON.stringify({ ...bundle.manifest, layers: changed })]) {
    await writeFile(join(out, "manifest.json"), manifest);
    await expect(readBundle(out)).rejects.toMatchObject(invalid);
  }
  await expect(readBundle(join(out, "absent"))).rejects.toMatchObject(invalid);
});

test("`npm run bundle` refuses what is not a version", async () => {
  expect(await runBundle("--version", "../1", "--out", "never")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("is not a version"),
  });
  expect(existsSync(join(folder().path, "never"))).toBe(false);
});

test("a cache that cannot be written is an error with a remedy", async () => {
  const file = join(folder().path, "a file");
  await writeFile(file, "");
  await expect(find({ cache: file })).rejects.toMatchObject({
    code: "pack_failed",
    next: expect.stringContaining("VIBEX_CACHE"),
  });
});

test("a cache whose folders exist and take no files is an error too, and no endless wait", async () => {
  // Permissions do not stop root, but a path with no room left for a file's name does.
  const deep = `${folder().path}${`/${"d".repeat(199)}`.repeat(21)}`.slice(0, 4050);
  await expect(find({ cache: deep })).rejects.toMatchObject({ code: "pack_failed" });
});

test("pruning removes what has gone unused for a month, and nothing else", async () => {
  const [layers, longAgo] = [join(cache(), "layers"), new Date("2020-01-01")];
  await find();
  await mkdir(join(cache(), "downloads", "the user's own"));
  await utimes(join(cache(), "downloads", "the user's own"), longAgo, longAgo);
  await find({ version: "0.0.1" });
  for (const name of await readdir(layers)) await utimes(join(layers, name), longAgo, longAgo);
  const { manifest } = await find();
  await pruneCache(cache());
  const archives = (await readdir(layers)).filter((name) => name.endsWith(".tar.gz"));
  expect(archives.sort()).toEqual(manifest.layers.map(({ sha256 }) => `${sha256}.tar.gz`).sort());
  expect(existsSync(join(cache(), "downloads", "the user's own"))).toBe(true);
});
