// A whole client, as a web page would make it from `client/` alone. The test calls these functions inside Chromium.
import { Conversation } from "#client/agents/conversation.ts";
import type { Dialer } from "#client/connection/dialer.ts";
import { standardWebSocketTransport } from "#client/connection/web-socket-transport.ts";
import { webKeyStore } from "#client/keys/web-key-store.ts";
import { Runtime } from "#client/runtime.ts";
import { TerminalSession } from "#client/terminals/terminal-session.ts";

let runtime: Runtime;
let terminal: TerminalSession;
let conversation: Conversation;
let agent: string;
let screen = "";

export async function pair({ code, publicKey }) {
  const keys = webKeyStore(await crypto.subtle.generateKey("Ed25519", false, ["sign", "verify"]), "a browser");
  const open = (path) => standardWebSocketTransport(new WebSocket(path));
  const dialer: Dialer = {
    dial: async ({ greet, isFirst }) => ({
      ...(await greet({ serverKey: publicKey, code: isFirst ? code : undefined, reach: () => open })),
      via: "WebSocket",
    }),
    [Symbol.asyncDispose]: async () => {},
  };
  runtime = new Runtime({ dialer, keys });
  return (await runtime.ready()).permission;
}

export const phase = () => runtime.connection.state.phase;

export function openTerminal(name) {
  const decoder = new TextDecoder();
  const draw = (bytes) => {
    screen += decoder.decode(bytes);
  };
  const request = { terminal: name, create: true, size: { cols: 80, rows: 24 } };
  terminal = new TerminalSession(runtime, request, { output: draw, snapshot: draw });
}

export const type = (text) => terminal.write(text);
export const readScreen = () => screen;

export async function followAgent(command) {
  agent = (await runtime.call("agent.create", { command: [command] })).id;
  conversation = new Conversation(runtime, agent);
  void conversation.follow(new AbortController().signal, () => {});
  return agent;
}

export const prompt = (text) => runtime.call("agent.prompt", { agent, text });
export const readTimeline = () => conversation.timeline?.items.map(({ body }) => body) ?? [];
