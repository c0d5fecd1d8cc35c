// Loaded by Pi on the host: asks before each tool that can change something, and adds the preset's provider.

/// <reference types="node" />

const READING_TOOLS = ["read", "ls", "grep", "find"];

/**
 * @typedef {{ toolName: string, toolCallId: string, input: unknown }} ToolCall
 * @typedef {{ ui: { confirm(title: string, message: string): Promise<boolean> } }} Context
 * @typedef {object} Pi
 * @property {(name: string, config: object) => void} registerProvider
 * @property {(event: "tool_call", handler: (call: ToolCall, context: Context) => unknown) => void} on
 */

/** @param {Pi} pi */
export default function vibexRemote(pi) {
  const { VIBEX_PI_URL: baseUrl, VIBEX_PI_MODEL: id, VIBEX_PI_KEY: key } = process.env;
  if (baseUrl) {
    const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
    const model = {
      id,
      name: id,
      reasoning: false,
      input: ["text", "image"],
      cost,
      contextWindow: 128_000,
      maxTokens: 16_384,
    };
    pi.registerProvider("vibex", {
      baseUrl,
      api: "openai-completions",
      apiKey: key ? "$VIBEX_PI_KEY" : "none",
      models: [model],
    });
  }
  pi.on("tool_call", async ({ toolName, toolCallId, input }, { ui }) => {
    if (READING_TOOLS.includes(toolName)) return undefined;
    // A dialog carries only text. The keeper reads the tool call back out of it.
    const isApproved = await ui.confirm(toolName, JSON.stringify({ vibexTool: { toolCallId, toolName, input } }));
    return isApproved ? undefined : { block: true, reason: "The user rejected this." };
  });
}
