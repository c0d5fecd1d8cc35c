import type { AgentMessage } from "#protocol/contract/ssh-agent.ts";
import { messagesOf, type Stream } from "#protocol/wire/stream.ts";
import { answerForwarded } from "#tunnels/ssh/agent.ts";

/** Passes the host's requests to the local SSH agent at `path`, until the stream ends. Never rejects. */
export async function forwardSshAgent(stream: Stream<AgentMessage, AgentMessage>, path: string): Promise<void> {
  try {
    // Handle requests one at a time, so that a host cannot flood the agent.
    for await (const { id, message } of messagesOf(stream)) {
      const answer = await answerForwarded(path, Buffer.from(message, "base64"), stream.signal);
      await stream.send({ id, message: answer.toString("base64") });
    }
  } catch {
    // The connection broke, the device lacks permission, or the server is too old. Carry on without agent forwarding.
  } finally {
    stream.close();
  }
}
