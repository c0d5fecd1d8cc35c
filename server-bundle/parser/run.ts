import { serve, uncheckedService } from "#protocol/wire/callee.ts";
import { bytesOf } from "#protocol/wire/stream.ts";
import { socketTransport } from "#protocol/wire/transport.ts";
import { pipeSocket } from "../host/pipe-socket.ts";
import type { ParserApi } from "./api.ts";
import { resizeScreen, writeScreen } from "./screen/update-screen.ts";
import { shortenMessage } from "./shorten-message.ts";

/**
 * Runs a parser process, which interprets terminal and agent output for the keeper that started it. The keeper may kill
 * this process at any moment.
 */
export function runParser(): void {
  const service = uncheckedService<ParserApi>({
    ready: () => ({}),
    "screen.write": writeScreen,
    "screen.resize": ({ screen, size }) => resizeScreen(screen, size),
    async "message.shorten"(_input, stream) {
      const line = Buffer.concat(await Array.fromAsync(bytesOf(stream))).toString();
      await stream.write(Buffer.from(shortenMessage(line)));
    },
  });
  void serve(socketTransport(pipeSocket(process.stdin, process.stdout)), service).closed.then(() => process.exit());
}
