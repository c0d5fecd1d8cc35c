import { hash } from "node:crypto";
import { createReadStream } from "node:fs";
import type { ReportProgress } from "#client/connection/progress.ts";
import { VibexError } from "#protocol/errors.ts";
import type { Layer, Manifest } from "#protocol/installation/manifest.ts";
import { LAYOUT_VERSION } from "#protocol/installation/reports.ts";
import { type Bundle, verifyLayer } from "./bundle-source.ts";
import { type HostScriptReply, runHostScript } from "./host-script.ts";
import type { HostShell } from "./host-shell.ts";
import type { HostFacts } from "./probe.ts";
import installScript from "./scripts/install.sh" with { type: "text" };
import machineScript from "./scripts/machine.sh" with { type: "text" };
import launchScript from "./scripts/vibex-server.sh" with { type: "text" };
import { diskFull, diskFullError } from "./server-command.ts";

const MAX_DETAIL_CHARACTERS = 2_000;

export interface UploadOptions {
  readonly host: HostFacts;
  /** Sends every layer, to replace what the host has. */
  readonly replace?: boolean;
  readonly report?: ReportProgress;
  readonly signal?: AbortSignal;
}

/** The name of a version's folder. Two builds of one release get different names. */
export function versionId({ version, platform, layers }: Manifest): string {
  const contents = [launchScript, machineScript, ...layers.map((layer) => layer.sha256).toSorted()];
  return `${version}-${platform}-${hash("sha256", contents.join("\0")).slice(0, 12)}`;
}

/** Sends the layers that the host lacks, which it unpacks as they arrive, and makes the version's folder. */
export async function upload(shell: HostShell, bundle: Bundle, options: UploadOptions): Promise<void> {
  const { host, replace, report, signal } = options;
  const { manifest } = bundle;
  const missing = manifest.layers.filter((layer) => replace || !host.layers.includes(layer.sha256));
  await Promise.all(missing.map((layer) => verifyLayer(bundle, layer)));
  const total = missing.reduce((sum, layer) => sum + layer.bytes, 0);
  const detail = missing.map((layer) => layer.name).join(", ");
  let done = 0;

  async function* payload(sha256: string): AsyncIterable<Buffer> {
    const layer = manifest.layers.find((candidate) => candidate.sha256 === sha256);
    if (!layer) throw new VibexError("internal", `The host asked for an unknown layer, ${sha256}.`);
    const end = done + layer.bytes;
    const chunks: AsyncIterable<Buffer> = createReadStream(bundle.layerPath(layer), { end: layer.bytes - 1 });
    for await (const chunk of chunks) {
      yield chunk;
      done += chunk.length;
      report?.({ step: "upload", detail, bytes: { done, total: Math.max(total, done) } });
    }
    if (done !== end)
      throw new VibexError("bundle_invalid", `The ${layer.name} layer changed while it was being sent.`);
  }

  const reply = await runHostScript(shell, installScript, {
    installDir: host.root,
    args: [
      String(LAYOUT_VERSION),
      versionId(manifest),
      launchScript,
      machineScript,
      JSON.stringify(manifest),
      replace ? "replace" : "",
      ...manifest.layers.map(describeLayer),
    ],
    payload,
    signal,
  });
  if (reply.exitCode !== 0) throw installError(reply, host.root);
}

function describeLayer({ name, sha256, bytes, unpackedBytes }: Layer): string {
  return [name === "native" ? "node_modules" : name, sha256, bytes, Math.ceil(unpackedBytes / 1024)].join(":");
}

function installError({ facts, stderr }: HostScriptReply, root: string): VibexError {
  const [reason] = facts("refused");
  const [subject = ""] = facts("subject");
  const detail = stderr.slice(-MAX_DETAIL_CHARACTERS);
  const full = diskFull(detail);
  if (full) return full;
  switch (reason) {
    case "space": {
      const [needed, free] = subject.split(" ").map((kilobytes) => Math.round(Number(kilobytes) / 1024));
      return diskFullError(`Installing needs ${needed} MB in ${root}, and ${free} MB is free.`);
    }
    case "noexec":
      return new VibexError("install_dir_unusable", `Programs cannot run from ${root}: it is mounted noexec.`, {
        detail,
      });
    case "unpack":
      return new VibexError("upload_damaged", `The ${subject} layer did not arrive whole, or did not unpack.`, {
        detail,
      });
    default:
      return new VibexError("install_dir_unusable", `${root} cannot be written to.`, { detail });
  }
}
