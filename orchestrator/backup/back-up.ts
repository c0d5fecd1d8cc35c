import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import type { Runtime } from "#client/runtime.ts";
import { type BackupSummary, openBackup, requireBackupSize } from "#protocol/installation/backup.ts";
import { OFFLINE_TIMEOUT_MS } from "#protocol/limits.ts";
import { bytesOf } from "#protocol/wire/stream.ts";
import { alreadyThere, writePrivateFile } from "./private-file.ts";

export interface BackUpOptions {
  readonly file: string;
  readonly overwrite?: boolean;
  readonly signal?: AbortSignal;
}

export interface BackupMade {
  readonly file: string;
  readonly bytes: number;
  readonly summary: BackupSummary;
}

/** Downloads a backup, verifies it and writes it. If the connection drops, the download starts again. */
export async function backUp(runtime: Runtime, { file, overwrite, signal }: BackUpOptions): Promise<BackupMade> {
  if (!overwrite && existsSync(file)) throw alreadyThere(file);
  const content = await runtime.follow("backup.read", {
    signal,
    offlineTimeoutMs: OFFLINE_TIMEOUT_MS,
    input: () => ({}),
    async use(stream) {
      const chunks: Uint8Array[] = [];
      let bytes = 0;
      for await (const chunk of bytesOf(stream)) {
        chunks.push(chunk);
        bytes += chunk.length;
        requireBackupSize(bytes);
      }
      return Buffer.concat(chunks);
    },
  });
  const { summary } = openBackup(content, (bytes) => hash("sha256", bytes));
  return { file: await writePrivateFile(file, content, { overwrite }), bytes: content.length, summary };
}
