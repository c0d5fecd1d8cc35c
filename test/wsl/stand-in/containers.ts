import { once } from "node:events";
import { type ClientRequest, request } from "node:http";
import type { Socket } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

/** Set by relay.pl's first byte. Until then no input is spent, so the call can be made again. */
let hasBegun = false;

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

  async stop(id: string): Promise<void> {
    await this.#call("POST", `/containers/${id}/stop?t=0`);
  }

  /** Runs relay.pl on this process's stdio, starting the container if need be, and resolves with its exit code. */
  async copyItems(id: string, command: string[], environment: string[]): Promise<number> {
    for (let triesLeft = 300; ; triesLeft--) {
      try {
        await this.#call("POST", `/containers/${id}/start`);
        return await this.#exec(id, command, environment);
      } catch (error) {
        if (hasBegun || triesLeft === 0) throw error;
      }
      await sleep(100);
    }
  }

  async #exec(id: string, command: string[], environment: string[]): Promise<number> {
    const streams = { AttachStdin: true, AttachStdout: true, AttachStderr: true };
    const { Id } = await this.#call("POST", `/containers/${id}/exec`, { ...streams, Cmd: command, Env: environment });
    const upgrade = this.#send("POST", `/exec/${Id}/start`, {}, { Connection: "Upgrade", Upgrade: "tcp" });
    upgrade.on("response", ({ statusCode }) => upgrade.destroy(new Error(`Docker answered ${statusCode}.`)));
    const [, socket, head] = await once(upgrade, "upgrade");
    socket.unshift(head);
    await carry(socket);
    if (!hasBegun) throw new Error("The distro stopped before the command began.");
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
  socket.on("data", (chunk: Buffer) => {
    pending = pending.length > 0 ? Buffer.concat([pending, chunk]) : chunk;
    while (pending.length >= 8 && pending.length >= 8 + pending.readUInt32BE(4)) {
      const end = 8 + pending.readUInt32BE(4);
      const output = pending[0] === 2 ? process.stderr : process.stdout;
      const begins = !hasBegun && pending[8] === 0;
      if (begins) process.stdin.pipe(socket);
      hasBegun ||= begins;
      if (hasBegun && !output.write(pending.subarray(begins ? 9 : 8, end)) && !socket.isPaused()) {
        socket.pause();
        output.once("drain", () => socket.resume());
      }
      pending = pending.subarray(end);
    }
  });
  return new Promise((resolve) => socket.on("end", resolve).on("close", resolve));
}
