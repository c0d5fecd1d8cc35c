import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { accessSync, constants, writeFileSync } from "node:fs";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import launcher from "./askpass.sh" with { type: "text" };
import { askpassProgram } from "./askpass-program.ts";
import { makePrivateFolder } from "./private-folder.ts";

const MAX_REQUEST_CHARACTERS = 64 * 1024;

export interface Askpass extends Disposable {
  /** Variables for ssh's environment. Undefined if there is no safe way for this ssh to ask questions. */
  readonly env: Record<string, string> | undefined;
}

/** `hint` is ssh's: `confirm` for a yes or no, `none` for a message that wants no answer. */
export type AskpassHandler = (prompt: string, hint: string) => Promise<string>;

export interface AskpassOptions {
  /** Whether this ssh is 8.5 or newer. */
  readonly prefixesPrompts: boolean;
  /** False on Windows. Elsewhere the script is also checked, since its folder may be mounted noexec. */
  readonly canRunScripts?: boolean;
}

/** Sets up an SSH_ASKPASS program that forwards ssh's questions to `handle` over a loopback socket. */
export async function openAskpass(
  handle: AskpassHandler,
  { prefixesPrompts, canRunScripts = process.platform !== "win32" }: AskpassOptions,
): Promise<Askpass> {
  using stack = new DisposableStack();
  const token = randomUUID();
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    sockets.add(socket);
    serve(socket, token, handle);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  stack.defer(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });

  const folder = stack.use(makePrivateFolder(join(tmpdir(), "vibex-askpass-"))).path;
  const [program, script] = [join(folder, "askpass.mjs"), join(folder, "askpass")];
  const { port } = server.address() as AddressInfo;
  writeFileSync(program, `await (${askpassProgram.toString()})(${port}, "${token}");\n`, { mode: 0o600 });
  writeFileSync(script, launcher, { mode: 0o700 });

  let env: Askpass["env"];
  if (canRunScripts && isExecutable(script)) {
    // Before 8.4, ssh uses askpass only when DISPLAY is set and it has no terminal.
    const display = prefixesPrompts ? undefined : { DISPLAY: process.env.DISPLAY ?? ":" };
    env = { SSH_ASKPASS: script, VIBEX_ASKPASS_NODE: process.execPath, ...display };
  } else if (prefixesPrompts) {
    // A batch file would let cmd.exe interpret the host's prompt. So run Node directly, which never executes the
    // prompt.
    env = {
      SSH_ASKPASS: process.execPath,
      NODE_OPTIONS: `--import=${pathToFileURL(program).href}`,
      ELECTRON_RUN_AS_NODE: "1",
    };
  }
  const owned = stack.move();
  return { env: env && { ...env, SSH_ASKPASS_REQUIRE: "force" }, [Symbol.dispose]: () => owned.dispose() };
}

function serve(socket: Socket, token: string, handle: AskpassHandler): void {
  let received = "";
  const answer = async () => {
    const [given, prompt, hint] = JSON.parse(received) as unknown[];
    if (given !== token) throw new Error("Not our askpass program");
    socket.end(JSON.stringify(await handle(String(prompt), String(hint))));
  };
  socket.on("error", () => {});
  socket.setEncoding("utf8").on("data", (text: string) => {
    received += text;
    if (received.length > MAX_REQUEST_CHARACTERS) socket.destroy();
    else if (text.endsWith("\n")) answer().catch(() => socket.destroy());
  });
}

/** False on a file system that is mounted noexec. */
function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
