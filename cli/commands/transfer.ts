import type { Command } from "@commander-js/extra-typings";
import type { ListeningPort } from "#protocol/contract/transfer.ts";
import { VibexError } from "#protocol/errors.ts";
import { parseLocation } from "#tunnels/providers.ts";
import type { Cli } from "../cli.ts";
import { table, wholeNumber } from "../format.ts";
import { formatBytes } from "../status-line.ts";

const COPY_HELP = `
A path on a host is TARGET:PATH, from the home folder unless it is absolute.

  vibex cp notes.md my-host:            into the home folder
  vibex cp -r me@box:2222:/srv/logs .   from a host with a port`;

export function addTransferCommands(program: Command, cli: Cli): void {
  program
    .command("cp")
    .description("copy a file or folder to or from a host; verified, and resumed after a drop")
    .argument("<source>")
    .argument("<destination>")
    .option("-r, --recursive", "copy a folder with all that it holds")
    .addHelpText("after", COPY_HELP)
    .action(async (source, destination, { recursive }) => {
      const [from, to] = [parseLocation(source), parseLocation(destination)];
      const target = from.target ?? to.target;
      if (target === undefined || (from.target && to.target)) {
        throw new VibexError(
          "invalid_input",
          "One of the two paths must be on a host, and the other on this machine.",
          {
            next: "Write the one on the host as TARGET:PATH. Begin a local path that has a colon with ./",
          },
        );
      }
      const runtime = cli.connect(target);
      const { download, upload } = await import("#orchestrator/transfer/copy.ts");
      const onProgress = (bytes: { done: number; total: number }): void => cli.status.show("Copying", bytes);
      const options = { recursive, onProgress };
      const copy = from.target
        ? await download(runtime, await cli.hostPath(target, from.path), to.path, { ...options, signal: cli.signal })
        : await upload(runtime, from.path, await cli.hostPath(target, to.path), { ...options, signal: cli.signal });
      const files = copy.files === 1 ? "1 file" : `${copy.files} files`;
      cli.print(copy, `Copied ${files} (${formatBytes(copy.bytes)}) to ${to.target ? `${target}:` : ""}${copy.path}`);
    });

  program
    .command("forward")
    .description("reach a port of the host's loopback on 127.0.0.1, across reconnects")
    .argument("<target>")
    .argument("<port[:local]>", "the host's port, and the local one; by default the same if it is free", readPorts)
    .action(async (target, ports) => {
      const runtime = cli.connect(target);
      const { forwardPort } = await import("#orchestrator/transfer/forward.ts");
      let lastMessage = "";
      const onFailure = ({ message }: VibexError): void => {
        if (message !== lastMessage) cli.note(message);
        lastMessage = message;
      };
      const { port, localPort } = cli.resources.use(await forwardPort(runtime, { ...ports, onFailure }));
      const url = `http://127.0.0.1:${localPort}`;
      cli.print({ port, localPort, url }, `${url} leads to port ${port} on ${target}. Ctrl-C closes it.`);
      await runtime.untilEnded(cli.signal);
    });

  program
    .command("ports")
    .description("list the TCP ports that your processes listen on")
    .argument("<target>")
    .action(async (target) => {
      const ports = await cli.connect(target).call("port.list", {});
      const whenEmpty = "None of your processes listens on a port.";
      cli.print(ports, table(["PORT", "PROCESS", "PID", "ADDRESS"], ports.map(toRow), whenEmpty));
    });
}

function readPorts(text: string): { port: number; localPort?: number } {
  const read = wholeNumber(1, 65_535);
  const colon = text.indexOf(":");
  return colon < 0
    ? { port: read(text) }
    : { port: read(text.slice(0, colon)), localPort: read(text.slice(colon + 1)) };
}

function toRow({ port, process, pid, addresses, forwardable }: ListeningPort) {
  return [port, process ?? "-", pid ?? "-", addresses.join(", ") + (forwardable ? "" : " (cannot be forwarded)")];
}
