import { connect } from "node:net";
import { expandPath } from "./paths.ts";
import type { Settings } from "./settings.ts";
import { encodeFields, readStrings } from "./wire.ts";

const WINDOWS_AGENT = String.raw`\\.\pipe\openssh-ssh-agent`;
const FAILURE = Buffer.of(5);
const REQUEST_IDENTITIES = 11;
const IDENTITIES_ANSWER = 12;
const SIGN_REQUEST = 13;

export interface AgentKey {
  readonly blob: Buffer;
  readonly comment: string;
}

/** The socket or pipe of the agent that ssh would log in with. */
export function agentPath(settings: Settings): string | undefined {
  const chosen = settings.get("identityagent") ?? "SSH_AUTH_SOCK";
  if (chosen === "none") return undefined;
  if (chosen !== "SSH_AUTH_SOCK") return socketNamed(chosen, settings);
  return process.env.SSH_AUTH_SOCK || (process.platform === "win32" ? WINDOWS_AGENT : undefined);
}

/** The agent that the config asks to forward, if any. */
export function agentToForward(settings: Settings): string | undefined {
  if (!settings.isOn("forwardagent")) return undefined;
  const chosen = settings.get("forwardagent") ?? "yes";
  return chosen === "yes" ? agentPath(settings) : socketNamed(chosen, settings);
}

/** Lists every key. ssh2's agent client omits the types that it cannot use, and those mean that we need ssh. */
export async function listAgentKeys(path: string, signal?: AbortSignal): Promise<AgentKey[]> {
  const answer = await askAgent(path, Buffer.of(REQUEST_IDENTITIES), signal);
  const fields = answer[0] === IDENTITIES_ANSWER ? readStrings(answer.subarray(5)) : [];
  return fields.flatMap((blob, index) => (index % 2 ? [] : [{ blob, comment: String(fields[index + 1]) }]));
}

/**
 * Answers a forwarded request from the host. The agent treats us as a local program, which may load libraries and use
 * keys that are bound to other hosts. So only requests to list keys and to sign are passed on.
 */
export async function answerForwarded(path: string, request: Buffer, signal: AbortSignal): Promise<Buffer> {
  return request[0] === REQUEST_IDENTITIES || request[0] === SIGN_REQUEST
    ? await askAgent(path, request, signal)
    : FAILURE;
}

async function askAgent(path: string, request: Buffer, signal: AbortSignal | undefined): Promise<Buffer> {
  const socket = connect({ path, signal });
  socket.write(encodeFields(request));
  let received = Buffer.alloc(0);
  try {
    for await (const chunk of socket as AsyncIterable<Buffer>) {
      received = Buffer.concat([received, chunk]);
      const [answer] = readStrings(received);
      if (answer) return answer;
    }
  } catch {
    // As in ssh, an agent that is not running holds no keys.
  }
  return FAILURE;
}

function socketNamed(name: string, settings: Settings): string | undefined {
  return /^\$\w+$/.test(name) ? process.env[name.slice(1)] || undefined : expandPath(name, settings);
}
