import { hasCode, VibexError } from "#protocol/errors.ts";
import type { HostKeyQuestion } from "../link.ts";

/** Asks the user about a key that is not in known_hosts, and rejects unless the answer is yes. */
export async function confirmHostKey(
  key: HostKeyQuestion,
  ask: (key: HostKeyQuestion) => Promise<boolean>,
): Promise<void> {
  const trusted = await ask(key).catch((error: unknown) => {
    throw hasCode(error, "answer_needed") ? hostKeyUntrusted(key, "there is no terminal to ask on") : error;
  });
  if (!trusted) throw hostKeyUntrusted(key, "you did not accept it");
}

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
