import { RequestError } from "@agentclientprotocol/sdk";
import { VibexError } from "#protocol/errors.ts";
import { clip } from "./tools.ts";

const AUTH_REQUIRED = -32_000;
const MAX_CHARACTERS = 2000;

/** Converts what a call to an agent threw into a `VibexError`. */
export function toProblem(thrown: unknown): VibexError {
  if (thrown instanceof VibexError) return thrown;
  const { message } = VibexError.from(thrown);
  if (thrown instanceof RequestError && thrown.code === AUTH_REQUIRED)
    return new VibexError("agent_signed_out", `The agent is not signed in: ${clip(message, MAX_CHARACTERS)}`);
  const data = thrown instanceof RequestError && thrown.data != null ? ` ${JSON.stringify(thrown.data)}` : "";
  return new VibexError("agent_failed", `The agent failed: ${clip(message + data, MAX_CHARACTERS)}`);
}
