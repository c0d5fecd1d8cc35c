import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { locateCopy } from "#node-common/copy/file-system.ts";
import { receiveCopy } from "#node-common/copy/receive.ts";
import { sendCopy } from "#node-common/copy/send.ts";
import type { transferArea } from "#protocol/contract/transfer.ts";
import type { Feature, ServerContext } from "../../core/context.ts";
import { connectPort } from "./connect-port.ts";
import { PortScanner, watchPorts } from "./ports.ts";
import { storeUpload } from "./uploads.ts";

export function transferFeature({ environment, layout }: ServerContext): Feature<typeof transferArea> {
  const fromHome = (path: string): string => {
    const rest = path.replace(/^~(\/+|$)/, "");
    return rest.startsWith("/") ? rest : `${resolve(environment.home)}/${rest}`;
  };
  const scanner = new PortScanner();

  return {
    collections: {},
    handlers: {
      "copy.locate": async ({ path, name }) => {
        const target = await locateCopy(fromHome(path), name);
        // As with scp, `cp .bashrc HOST:` follows a symlink of that name. That is safe for an upload, whose sender is
        // the user.
        return { path: await realpath(target).catch(() => target) };
      },
      "copy.download": ({ path, ...options }, stream) => sendCopy(fromHome(path), stream, options),
      "copy.upload": ({ path, recursive }, stream) => receiveCopy(fromHome(path), stream, { recursive }),
      "upload.store": (input, stream) => storeUpload(layout, input, stream),
      "port.list": () => scanner.scan(),
      "port.watch": (_input, stream) => watchPorts(scanner, stream),
      "port.connect": ({ port }, stream) => connectPort(port, stream),
    },
  };
}
