import { expect } from "vitest";
import type { Client, RunOptions } from "#test/support/client.ts";

export const INSTALL_DIR = ".local/share/vibex-remote";

/** The error of a command that must fail. */
export async function failureOf(client: Client, args: string[], options?: RunOptions) {
  const { exitCode, stdout, stderr } = await client.run(["--json", ...args], options);
  expect(exitCode, stdout).not.toBe(0);
  const line = stderr.split("\n").findLast((text) => text.startsWith("{"));
  if (!line) throw new Error(`No error in JSON among:\n${stderr}`);
  return JSON.parse(line).error;
}

/** Attaches to the login shell and has it print something that the typed line does not hold. Any shell can. */
export async function expectWorkingTerminal(client: Client, target: string, flags: string[] = []): Promise<void> {
  await client.output([...flags, "term", "new", target, "check"]);
  await client.output([...flags, "term", "send", target, "check", "echo it works | tr a-z A-Z"]);
  await expect.poll(() => client.output([...flags, "term", "read", target, "check"])).toContain("IT WORKS");
}

export async function terminalNamed(client: Client, target: string, name: string) {
  const terminals = await client.json(["term", "list", target]);
  return terminals.find((terminal) => terminal.name === name);
}

/** A terminal that prints the next number every 10 ms, with a client attached to it. */
export async function startCounter(client: Client, target: string) {
  const script = 'n=0; while [ $n -lt 9000 ]; do n=$((n + 1)); echo "count $n."; sleep 0.01; done; exec cat';
  await client.output(["term", "new", target, "counter", "--", "sh", "-c", script]);
  const { pid } = await terminalNamed(client, target, "counter");
  const viewer = client.terminal(["shell", target, "counter"]);
  const seen = () =>
    Array.from(viewer.text({ scrollback: true }).matchAll(/count (\d+)\./g), (match) => Number(match[1]));
  await viewer.waitForText(/count \d+\./);

  let checks = 0;
  return {
    /** The same process runs, the viewer is live again by itself, and it has every number, once. */
    async expectUnbroken() {
      expect(await terminalNamed(client, target, "counter")).toMatchObject({ state: "running", pid });
      // The terminal echoes this, which shows that the viewer is live even if the counter has run out.
      const word = `<check ${++checks}>`;
      await client.output(["term", "send", target, "counter", word]);
      await viewer.waitForText(word, { scrollback: true });
      const numbers = seen();
      expect(numbers).toEqual(numbers.map((_, index) => index + 1));
    },
  };
}
