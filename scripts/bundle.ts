import { copyFile, mkdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { Command, Option } from "@commander-js/extra-typings";
import writeFileAtomic from "write-file-atomic";
import { findBundle, verifyLayer } from "#orchestrator/install/bundle-source.ts";
import { clientPaths } from "#orchestrator/package/client-paths.ts";
import { CLIENT_VERSION } from "#orchestrator/package/client-version.ts";
import { VibexError } from "#protocol/errors.ts";
import { archiveName, Manifest, Platform } from "#protocol/installation/manifest.ts";
import { build } from "./build.ts";

const command = new Command("npm run bundle --")
  .description("Make a folder that `vibex upgrade --bundle` installs.")
  .requiredOption("--out <folder>", "where to put the manifest and the layers")
  .option("--version <version>", "the version that the server will report", CLIENT_VERSION)
  .addOption(
    new Option("--platform <platform>", "the host's platform")
      .choices(Platform.options)
      .default(process.arch === "arm64" ? ("linux-arm64" as const) : ("linux-x64" as const)),
  )
  .parse();
const { out, version, platform } = command.opts();
if (!Manifest.shape.version.safeParse(version).success) {
  command.error(`error: "${version}" is not a version. Give one such as 1.2.3 or 1.2.3-test.1.`);
}

try {
  await build();
  const bundle = await findBundle({ version, platform, compat: true, cache: clientPaths().cache });
  await mkdir(out, { recursive: true });
  for (const layer of bundle.manifest.layers) {
    await verifyLayer(bundle, layer);
    await copyFile(bundle.layerPath(layer), join(out, archiveName(layer)));
    console.log(`${layer.name.padEnd(8)} ${(layer.bytes / 1e6).toFixed(2).padStart(6)} MB  ${layer.sha256}`);
  }
  // The manifest is written last, so that a folder which has one is complete.
  await writeFileAtomic(join(out, "manifest.json"), `${JSON.stringify(bundle.manifest, null, 2)}\n`);
  console.log(`vibex-server ${version} for ${platform} is in ${resolve(out)}`);
} catch (thrown) {
  const { code, message, detail, next } = VibexError.from(thrown);
  command.error([`error: ${message}`, detail, code !== "internal" && next].filter(Boolean).join("\n"));
}
