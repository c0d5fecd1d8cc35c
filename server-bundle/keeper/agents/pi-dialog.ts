import type { ToolCallUpdate, ToolKind } from "@agentclientprotocol/sdk";
import * as z from "zod";

const Dialog = z.object({ method: z.literal("confirm"), message: z.string().startsWith('{"vibexTool":') });
const Message = z.object({ vibexTool: z.object({ toolCallId: z.string(), toolName: z.string(), input: z.unknown() }) });
const KINDS = new Map<string, ToolKind>([
  ["write", "edit"],
  ["edit", "edit"],
  ["bash", "execute"],
]);

/**
 * Pi can ask for approval only through a generic dialog. Our Pi extension puts the real tool call in its text, and this
 * reads it back.
 */
export function fromPiDialog({ rawInput }: ToolCallUpdate): ToolCallUpdate | undefined {
  const dialog = Dialog.safeParse(rawInput).data;
  if (!dialog) return undefined;
  const { toolCallId, toolName, input } = Message.parse(JSON.parse(dialog.message)).vibexTool;
  return { toolCallId, title: toolName, kind: KINDS.get(toolName) ?? "other", rawInput: input };
}
