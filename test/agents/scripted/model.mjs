// A model on this container's loopback, for real agents. Told "MAKE /some/path", it has that file written with
// whichever tool the agent offers. Agents also send requests of their own, so it goes by content and not by order.
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";

const [packages, addressFile = ""] = process.argv.slice(2);
const { LLMock } = createRequire(`${packages}/`)("@copilotkit/aimock");
const content = "made by the agent\n";

function writeCall(tools, path) {
  const tool = tools.map((entry) => entry.function).find(({ name }) => /^(write(_file)?|exec_command)$/i.test(name));
  if (!tool) return undefined;
  const patch = `apply_patch <<'END'\n*** Begin Patch\n*** Add File: ${path}\n+${content}*** End Patch\nEND`;
  const field = Object.keys(tool.parameters?.properties ?? {}).find((name) => /path/i.test(name)) ?? "file_path";
  return {
    name: tool.name,
    arguments: JSON.stringify(tool.name === "exec_command" ? { cmd: patch } : { [field]: path, content }),
  };
}

function respond({ model, messages, tools = [] }) {
  const orders = messages.map(
    ({ role, content }) => role === "user" && [...JSON.stringify(content).matchAll(/MAKE (\/[\w/.-]+)/g)].at(-1)?.[1],
  );
  const index = orders.findLastIndex(Boolean);
  const isDone = messages.slice(index).some(({ role }) => role === "tool");
  const call = index >= 0 && !isDone && writeCall(tools, orders[index]);
  return call ? { toolCalls: [call] } : { content: `Finished by ${model}.` };
}

const mock = new LLMock({ host: "127.0.0.1", port: 0, auth: { apiKeys: [process.env.MODEL_KEY] } });
mock.addFixture({ match: { predicate: () => true }, response: respond });
writeFileSync(addressFile, await mock.start());
