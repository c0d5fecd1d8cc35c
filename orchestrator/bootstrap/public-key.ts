import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { VibexError } from "#protocol/errors.ts";
import { agentPath, listAgentKeys } from "#tunnels/ssh/agent.ts";
import { expandPath } from "#tunnels/ssh/paths.ts";
import { resolveSettings } from "#tunnels/ssh/settings.ts";
import { keyType } from "#tunnels/ssh/wire.ts";

export interface PublicKey {
  /** As a line of authorized_keys. */
  readonly line: string;
  /** Where it was found. */
  readonly source: string;
}

/** The key in `file`, or else the first that ssh has for any host: from its files, then from its agent. */
export async function findPublicKey(file?: string, configFile?: string): Promise<PublicKey> {
  if (file !== undefined) return await readPublicKey(existsSync(`${file}.pub`) ? `${file}.pub` : file);
  const settings = await resolveSettings({ host: "localhost" }, { configFile });
  const paths = settings
    .all("identityfile")
    .map((path) => `${expandPath(path, settings)}.pub`.replace(/\.pub\.pub$/, ".pub"));
  const found = paths.find((path) => existsSync(path));
  if (found) return await readPublicKey(found);

  const agent = agentPath(settings);
  const agentKey = (agent === undefined ? [] : await listAgentKeys(agent)).find(
    ({ blob }) => !keyType(blob).includes("-cert-"),
  );
  if (agentKey) return { line: authorizedLine(agentKey.blob, agentKey.comment), source: "your SSH agent" };
  throw new VibexError("invalid_input", "You have no SSH public key to put on the host.", {
    next: "Make one with `ssh-keygen -t ed25519`, or name one with --key.",
  });
}

async function readPublicKey(file: string): Promise<PublicKey> {
  const text = await readFile(file, "utf8").catch((cause: unknown) => {
    throw new VibexError("invalid_input", `Cannot read the key file ${file}.`, {
      detail: VibexError.from(cause).message,
    });
  });
  const [, type, encoded = "", comment = ""] = /^([\w@.-]+)[ \t]+([\w+/=]+)(.*)$/.exec(text.trim()) ?? [];
  const blob = Buffer.from(encoded, "base64");
  if (keyType(blob) === type) return { line: authorizedLine(blob, comment), source: file };
  const what = text.includes("PRIVATE KEY")
    ? "a private key, which must stay on this machine"
    : "not one OpenSSH public key in UTF-8";
  throw new VibexError("invalid_input", `${file} is ${what}.`, {
    next: "Name a .pub file. `ssh-keygen -y` makes one from a private key, and `ssh-keygen -i` from PuTTY's format.",
  });
}

/** The key's comment is reduced to characters that are safe to paste into any console. */
function authorizedLine(blob: Buffer, comment: string): string {
  return `${keyType(blob)} ${blob.toString("base64")} ${comment.trim().replace(/[^\w@.-]+/g, "_")}`.trim();
}
