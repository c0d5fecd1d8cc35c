import { once } from "node:events";
import { readFile } from "node:fs/promises";
import type { AddressInfo } from "node:net";
import ssh2, { type AuthContext, type Connection, type KeyboardAuthContext } from "ssh2";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createClient } from "#test/support/client.ts";
import { logIn, Person, transports } from "./person.ts";

/** An SSH server on loopback with a scripted login, for behaviour that sshd cannot be configured to have. */
async function scriptedHost(onLogin: (context: AuthContext, connection: Connection) => void, banner?: string) {
  const client = await createClient();
  const server = new ssh2.Server({ hostKeys: [await readFile(client.keyFile)], banner }, (connection) => {
    connection.on("error", () => {}).on("authentication", (context) => onLogin(context, connection));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await client.addConfig(`Host scripted\n HostName 127.0.0.1\n Port ${port}\n StrictHostKeyChecking accept-new`);
  onTestFinished(async () => {
    vi.useRealTimers();
    server.close();
    await client[Symbol.asyncDispose]();
  });
  return { client, alias: "scripted" };
}

function ask(context: KeyboardAuthContext, prompts: string[], instructions = ""): Promise<string[]> {
  const hidden = prompts.map((prompt) => ({ prompt, echo: false }));
  return new Promise((resolve) => context.prompt(hidden, "", instructions, resolve));
}

describe.each(transports)("over %s", (transport) => {
  test("shows a banner at once, without its control characters, and waits for the approval", async () => {
    const waiting = Promise.withResolvers<AuthContext>();
    const world = await scriptedHost(waiting.resolve, "Approve at \x1b]0;title\x07https://login.example/a\r\n");
    const prompter = new Person();
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
    const opening = logIn(world, { transport, prompter });
    const login = await waiting.promise;
    await expect.poll(() => prompter.notices.join()).toContain("https://login.example/a");
    expect(prompter.notices.join("")).not.toMatch(/[^\P{Cc}\n]/u);
    await vi.advanceTimersByTimeAsync(120_000);
    login.accept();
    await using link = await opening;
    expect(link.kind).toBe(transport);
  });

  test("gives up on a host that goes silent without a banner or a question", async () => {
    const waiting = Promise.withResolvers<AuthContext>();
    const world = await scriptedHost(waiting.resolve);
    await world.client.addConfig(" UserKnownHostsFile /dev/null\n LogLevel ERROR");
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
    const outcome = logIn(world, { transport }).catch((error: unknown) => error);
    await waiting.promise;
    await vi.advanceTimersByTimeAsync(11 * 60_000);
    expect(await outcome).toMatchObject({ code: "host_unreachable", retryable: true });
  });

  test("takes several rounds in the host's words, and gives no one-time code twice", async () => {
    const received: string[] = [];
    const rounds = async (context: KeyboardAuthContext) => {
      received.push(...(await ask(context, ["Password: "])));
      await ask(context, [], "Sending a code to your phone");
      received.push(...(await ask(context, ["1. Push\n2. Text\nChoice: ", "One-time password: "])));
      context.accept();
    };
    const world = await scriptedHost((context) =>
      context.method === "keyboard-interactive" ? void rounds(context) : context.reject(["keyboard-interactive"]),
    );
    const [prompter, secrets] = [new Person("secret", "2", "111111", "2", "222222"), new Map<string, string>()];
    for (const reconnecting of [false, true]) {
      await using _link = await logIn(world, { transport, prompter, secrets, reconnecting });
    }
    expect(received).toEqual(["secret", "2", "111111", "secret", "2", "222222"]);
    expect(prompter.questions[1]?.prompt).toMatch(/1\. Push\n2\. Text\nChoice:$/);
    expect(prompter.notices.join()).toContain("Sending a code to your phone");
  });
});

test("withdraws a question when the host hangs up, and does not retry", async () => {
  const connected = Promise.withResolvers<Connection>();
  const world = await scriptedHost((context, connection) => {
    connected.resolve(connection);
    context.reject(["password"]);
  });
  const withdrawn = Promise.withResolvers<string>();
  const prompter = Object.assign(new Person(), {
    async ask(_question: unknown, signal?: AbortSignal) {
      signal?.addEventListener("abort", () => withdrawn.resolve(""));
      (await connected.promise).end();
      return await withdrawn.promise;
    },
  });
  await expect(logIn(world, { prompter })).rejects.toMatchObject({ code: "login_refused", retryable: false });
  await withdrawn.promise;
});
