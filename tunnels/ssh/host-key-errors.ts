import { VibexError } from "#protocol/errors.ts";
import type { HostKeyQuestion } from "../link.ts";

export function hostKeyUntrusted(key: HostKeyQuestion, why: string): VibexError {
  return new VibexError("host_key_untrusted", `The key of ${key.host} is not in known_hosts, and ${why}.`, {
    detail: `${key.keyType} ${key.fingerprint}`,
  });
}

export function hostKeyChanged(key: HostKeyQuestion & { file: string; line: number }): VibexError {
  const removal = `ssh-keygen -f "${key.file}" -R "${key.host}"`;
  return new VibexError(
    "host_key_changed",
    `The key of ${key.host} has changed. The host was reinstalled, or someone is posing as it.`,
    {
      detail: `It now shows ${key.keyType} ${key.fingerprint}\nThe old key is in ${key.file}:${key.line}`,
      next: `Ask the host's owner for its fingerprint. If the change is real, run: ${removal}`,
    },
  );
}
