import { execa } from "execa";
import type { ReportProgress } from "#client/connection/progress.ts";
import { VibexError } from "#protocol/errors.ts";
import type { Manifest } from "#protocol/installation/manifest.ts";
import type { PackReport, PackRequest } from "#protocol/installation/pack-order.ts";
import { packagePath } from "../package/package-path.ts";

/** Packs the layers in a child process, so that the few hundred megabytes that packing needs are freed afterwards. */
export async function runPacker(order: PackRequest, signal?: AbortSignal, report?: ReportProgress): Promise<Manifest> {
  const packer = execa(process.execPath, [packagePath("dist/pack.js"), JSON.stringify(order)], {
    env: { ELECTRON_RUN_AS_NODE: "1", NODE_USE_ENV_PROXY: process.env.NODE_USE_ENV_PROXY ?? "1" },
    stdin: "ignore",
    cancelSignal: signal,
    reject: false,
  });
  let last: PackReport | undefined;
  for await (const line of packer) {
    last = JSON.parse(line) as PackReport;
    if ("detail" in last) report?.({ step: "upload", ...last });
  }
  const { stderr, shortMessage } = await packer;
  signal?.throwIfAborted();
  if (last && "manifest" in last) return last.manifest;
  if (last && "error" in last && last.error.code !== "internal") throw VibexError.fromShape(last.error);
  throw new VibexError("pack_failed", undefined, {
    detail: last && "error" in last ? last.error.message : stderr || shortMessage,
  });
}
