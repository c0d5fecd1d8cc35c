import type { Forward } from "#desktop/bridge/views.ts";
import { VibexError } from "#protocol/errors.ts";
import { bridge } from "../../bridge/connection.ts";
import { askText } from "../../ui/dialog.tsx";
import { showPanel } from "../../workbench/navigation.ts";

export function forward(host: string, port: number, localPort?: number): Promise<Forward> {
  return bridge().call("forward.open", { host, port, localPort });
}

export async function stopForward(host: string, port: number): Promise<void> {
  await bridge().call("forward.close", { host, port });
}

/** Uses 127.0.0.1, because `localhost` may resolve to `::1`, where another program may have the same port. */
export function addressOf({ localPort }: Forward): string {
  return `http://127.0.0.1:${localPort}`;
}

export async function askToForward(host: string): Promise<void> {
  const answer = await askText({
    title: "Forward a port",
    description: "A port on the host, such as 3000. Write 3000:8080 to choose the port on this computer too.",
    label: "Port",
    action: "Forward",
    submit(text) {
      const numbers = text.split(":").map(Number);
      const [port = 0, localPort] = numbers;
      if (numbers.length > 2 || !numbers.every((number) => Number.isInteger(number) && number > 0 && number < 65_536))
        throw new VibexError("invalid_input", `${text} is not a port.`, { next: "Give a number from 1 to 65535." });
      return forward(host, port, localPort);
    },
  });
  if (answer) showPanel("ports");
}
