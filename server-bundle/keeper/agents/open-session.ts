import {
  type AgentCapabilities,
  type ClientContext,
  type InitializeResponse,
  type McpServer,
  type NewSessionResponse,
  PROTOCOL_VERSION,
} from "@agentclientprotocol/sdk";
import { VibexError } from "#protocol/errors.ts";
import type { AgentLaunch } from "../../keeper-api/agents.ts";

/**
 * Offers neither `fs` nor `terminal`: agents run on the same host as their files, and Gemini CLI cannot create a file
 * through `fs`.
 */
export async function initialize(acp: ClientContext): Promise<InitializeResponse> {
  const response = await acp.request("initialize", {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {
      auth: { terminal: true },
      elicitation: { form: {}, url: {} },
      session: { notices: {}, configOptions: { boolean: {} } },
    },
  });
  if (response.protocolVersion === PROTOCOL_VERSION) return response;
  throw new VibexError(
    "agent_unsupported",
    `The agent speaks ACP ${response.protocolVersion}, not ${PROTOCOL_VERSION}.`,
  );
}

export function canResume({ loadSession, sessionCapabilities }: AgentCapabilities): boolean {
  return Boolean(sessionCapabilities?.resume ?? loadSession);
}

/** Opens a new conversation, or the one that the launch names. */
export async function openSession(
  acp: ClientContext,
  launch: AgentLaunch,
  capabilities: AgentCapabilities,
): Promise<NewSessionResponse> {
  const { cwd, conversation: sessionId, instructions } = launch;
  const takesInstructions = instructions && capabilities.sessionCapabilities?.systemPrompt;
  const request = {
    cwd,
    mcpServers: launch.mcpServers.map((server) => toMcpServer(server, capabilities)),
    ...(takesInstructions && {
      systemPrompt: { mode: "append", content: [{ type: "text" as const, text: instructions }] },
    }),
  };
  if (sessionId === null) return acp.request("session/new", request);
  if (!canResume(capabilities))
    throw new VibexError("agent_unsupported", "This agent cannot go on with an earlier conversation.");
  const method = capabilities.sessionCapabilities?.resume ? "session/resume" : "session/load";
  return { ...(await acp.request(method, { ...request, sessionId })), sessionId };
}

/** Some agents open a session whether or not they are signed in, and fail only at the first prompt. */
export async function isSignedOut(acp: ClientContext, { auth }: AgentCapabilities): Promise<boolean> {
  const status = auth?.status && (await acp.request("auth/status", {}).catch(() => undefined));
  return status?.state === "unauthenticated";
}

function toMcpServer(server: AgentLaunch["mcpServers"][number], { mcpCapabilities }: AgentCapabilities): McpServer {
  const pairs = (record: Record<string, string>): { name: string; value: string }[] =>
    Object.entries(record).map(([name, value]) => ({ name, value }));
  if ("command" in server) {
    const [command = "", ...args] = server.command;
    return { name: server.name, command, args, env: pairs(server.env) };
  }
  if (mcpCapabilities?.http)
    return { type: "http", name: server.name, url: server.url, headers: pairs(server.headers) };
  throw new VibexError("agent_unsupported", `This agent cannot reach the MCP server ${server.name} over HTTP.`, {
    next: "Give that server a command in place of its URL, or take it out of the preset.",
  });
}
