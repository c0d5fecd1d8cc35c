import { VibexError } from "#protocol/errors.ts";
import type { HostKeyQuestion, Prompter } from "../../link.ts";
import { confirmHostKey, hostKeyChanged, hostKeyUntrusted } from "../host-key-verdicts.ts";
import { fingerprint, isRsaShorterThan, keyType } from "../wire.ts";
import { hostKeyAlgorithms } from "./algorithms.ts";
import { addKnownKeys } from "./known-hosts.ts";
import { NeedsSystemSsh } from "./needs-system-ssh.ts";
import type { LoginPlan } from "./plan.ts";

/** Checks the host's key as ssh would. Resolves with whether the key is new, and rejects unless it is trusted. */
export async function checkHostKey(
  blob: Buffer,
  { settings, knownHost }: LoginPlan,
  trust: (question: HostKeyQuestion) => Promise<boolean>,
): Promise<"known" | "new"> {
  const shown = { host: knownHost.name, keyType: keyType(blob), fingerprint: fingerprint(blob) };
  const revoked = knownHost.revoked.find((key) => key.blob.equals(blob));
  if (revoked)
    throw new VibexError("host_key_revoked", `The key of ${shown.host} is revoked in ${revoked.file}:${revoked.line}.`);
  if (isRsaShorterThan(Number(settings.get("requiredrsasize") ?? 1024), blob))
    throw new VibexError("ssh_failed", `The RSA key of ${shown.host} is shorter than RequiredRSASize allows.`);
  if ([...knownHost.keys, ...knownHost.portless].some((key) => key.blob.equals(blob))) return "known";

  const old = knownHost.keys.find((key) => keyType(key.blob) === shown.keyType) ?? knownHost.keys[0];
  if (old) {
    // With checking off, ssh connects but disables passwords and forwarding, so leave this case to it.
    if (!settings.isOn("stricthostkeychecking"))
      throw new NeedsSystemSsh("its key has changed, and StrictHostKeyChecking is off");
    throw hostKeyChanged({ ...shown, file: old.file, line: old.line });
  }

  const policy = settings.get("stricthostkeychecking");
  if (policy === "accept-new" || !settings.isOn("stricthostkeychecking")) return "new";
  if (policy !== "ask" || settings.isOn("batchmode")) throw hostKeyUntrusted(shown, "your ssh config forbids asking");
  await confirmHostKey(shown, trust);
  return "new";
}

/** Adds keys that the host has proved it holds to known_hosts. As in ssh, a failed write does not stop the login. */
export function rememberHostKeys(
  blobs: readonly Buffer[],
  { settings, knownHost }: LoginPlan,
  prompter: Prompter,
): void {
  if (knownHost.file === undefined || blobs.length === 0) return;
  try {
    addKnownKeys(knownHost.file, knownHost.name, blobs, settings.isOn("hashknownhosts"));
  } catch (error) {
    prompter.notice(`The key of ${knownHost.name} was not saved: ${VibexError.from(error).message}`);
  }
}

/** UpdateHostKeys: which of the keys that a host announces after the login should be added to known_hosts. */
export function keysToLearn(announced: readonly Buffer[], used: Buffer, { settings, knownHost }: LoginPlan): Buffer[] {
  const canUpdate = knownHost.keys.every(({ exclusive, file }) => exclusive && file === knownHost.file);
  if (!settings.isOn("updatehostkeys") || !canUpdate || knownHost.portless.length > 0) return [];
  const alreadyKnown = [used, ...[...knownHost.keys, ...knownHost.revoked].map(({ blob }) => blob)];
  const types = hostKeyAlgorithms(settings).map((name) => (name.startsWith("rsa-") ? "ssh-rsa" : name));
  return announced.filter(
    (blob) => types.some((type) => type === keyType(blob)) && !alreadyKnown.some((old) => old.equals(blob)),
  );
}
