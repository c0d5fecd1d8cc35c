// Makes this platform's installers in `release/`. Arguments go to electron-builder.
import { execa } from "execa";
import { Platform } from "#protocol/installation/manifest.ts";
import { readBuildRecord } from "#server-bundle/pack/build-record.ts";
import { build } from "./build.ts";
import { ROOT } from "./launcher/stamp.cjs";

/** electron-builder is fetched when needed. As a dependency it would add hundreds of packages to every clone. */
const ELECTRON_BUILDER = "electron-builder@26.18.1";

const run = execa({ cwd: ROOT, stdio: "inherit" });
await build();
const { ripgrep } = readBuildRecord();
const everyRipgrep = Platform.options.map((platform) => `@vscode/ripgrep-${platform}@${ripgrep[platform]?.version}`);
// Without --force, npm refuses a package that is meant for another platform.
await run("npm", ["install", "--no-save", "--force", "--ignore-scripts", ...everyRipgrep]);
await run("npx", ["--yes", ELECTRON_BUILDER, "--publish", "never", ...process.argv.slice(2)]);
