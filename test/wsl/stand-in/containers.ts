import { once } from "node:events";
import { type ClientRequest, request } from "node:http";
import type { Socket } from "node:net";
import { text } from "node:stream/consumers";

/** The few calls of Docker's API that the stand-in needs. Loading a client library would triple its start-up time. */
export class Containers {
  readonly #address: { socketPath: string } | { host: string; port: string };

  constructor(dockerHost: string) {
    const { protocol, pathname, hostname, port } = new URL(dockerHost);
    this.#address = protocol === "unix:" ? { socketPath: decodeURIComponent(pathname) } : { host: hostname, port };
  }

  async isRunning(id: string): Promise<boolean> {
    return (await this.#call("GET", `/containers/${id}/json`)).State.Running;
  }

  async start(id: string): Promise<void> {
    await this.#call("POST", `/containers/${id}/start`);
  }

  async stop(id: string): Promise<void> {
    await this.#call("POST", `/containers/${id}/stop?t=0`);
  }

  /** Runs a command on this process's stdio, byte for byte, and resolves with its exit code. */
  async relay(id: string, command: string[], environment: string[]): Promise<number> {
    const streams = { AttachStdin: true, AttachStdout: true, AttachStderr: true };
    const { Id } = await this.#call("POST", `/containers/${id}/exec`, { ...streams, Cmd: command, Env: environment });
    const upgrade = this.#send("POST", `/exec/${Id}/start`, {}, { Connection: "Upgrade", Upgrade: "tcp" });
    upgrade.on("response", ({ statusCode }) => upgrade.destroy(new Error(`Docker answered ${statusCode}.`)));
    const [, socket, head] = await once(upgrade, "upgrade");
    socket.unshift(head);
    await carry(socket);
    for (;;) {
      const { Running, ExitCode } = await this.#call("GET", `/exec/${Id}/json`);
      if (!Running) return ExitCode;
    }
  }

  async #call(method: string, path: string, body?: object) {
    const [response] = await once(this.#send(method, path, body), "response");
    const reply = await text(response);
    if (response.statusCode >= 400) throw new Error(`Docker refused ${path}: ${reply}`);
    return reply && JSON.parse(reply);
  }

  #send(method: string, path: string, body?: object, more = {}): ClientRequest {
    const headers = { "Content-Type": "application/json", ...more };
    return request({ ...this.#address, method, path, headers, agent: false }).end(body && JSON.stringify(body));
  }
}

/** Docker puts eight bytes before each piece of output: its stream first, its length last. */
function carry(socket: Socket): Promise<void> {
  let pending: Buffer = Buffer.alloc(0);
  socket.setNoDelay(true);
  // Input that is still on its way when the command ends is dropped.
  socket.on("error", () => {});
  process.stdin.pipe(socket);
  socket.on("data", (chunk: Buffer) => {
    pending = pending.length > 0 ? Buffer.concat([pending, chunk]) : chunk;
    while (pending.length >= 8 && pending.length >= 8 + pending.readUInt32BE(4)) {
      const end = 8 + pending.readUInt32BE(4);
      const output = pending[0] === 2 ? process.stderr : process.stdout;
      if (!output.write(pending.subarray(8, end)) && !socket.isPaused()) {
        socket.pause();
        output.once("drain", () => socket.resume());
      }
      pending = pending.subarray(end);
    }
  });
  return new Promise((resolve) => socket.on("end", resolve).on("close", resolve));
}
