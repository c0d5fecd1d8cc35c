import { mkdir, symlink, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { createClient } from "#test/support/client.ts";
import { repositoryRoot } from "#test/support/folders.ts";

const SHELLS = [
  { shell: "bash", args: ["--norc"], setUp: 'eval "$(vibex completion bash)"' },
  { shell: "zsh", args: ["--no-rcs"], setUp: 'autoload -U compinit; compinit -u; eval "$(vibex completion zsh)"' },
  {
    shell: "fish",
    args: ["--no-config", "--init-command", "set fish_autosuggestion_enabled 0"],
    setUp: "vibex completion fish | source",
  },
];

test.for(SHELLS)("Tab in $shell completes commands, options, hosts and files", async ({ shell, args, setUp }) => {
  await using client = await createClient();
  await client.addConfig("Host build-box\n  HostName 127.0.0.1\nHost odd:one\n  HostName 127.0.0.1");
  await writeFile(join(client.home, "a-local-file"), "");
  await mkdir(join(client.home, "bin"));
  await symlink(join(repositoryRoot, "scripts/vibex.cjs"), join(client.home, "bin/vibex"));
  const terminal = client.terminalOf(shell, args, {
    cols: 200,
    env: { PATH: `${join(client.home, "bin")}${delimiter}${client.env.PATH}` },
  });
  terminal.type(`${setUp}; printf '%s-%s\\n' set up\r`);
  await terminal.waitForText("set-up");

  for (const [typed, completed] of [
    ["-F ~/.ssh/config te\t rea\t bu\t", /config term +read +build-box/],
    ["-F .ssh/config shell --works\t w me@bu\t", /shell --workspace +w me@build-box/],
    ["-F .ssh/config status odd:o\t", /status odd:one/],
    ["--transport ssh2 completion po\t", /completion powershell/],
    ["-F a-lo\t", /-F a-local-file/],
  ] as const) {
    // Ctrl-U clears the line before.
    terminal.type(`\x15vibex ${typed}`);
    await terminal.waitForText(completed);
  }
});

test("nothing is offered within a command for the host, and hidden commands stay hidden", async () => {
  await using client = await createClient();
  expect(await client.output(["__complete", "--current=", "--", "exec", "--"])).toBe("");
  const commands = (await client.output(["__complete", "--current="])).split("\n");
  expect(commands).toContain("shell");
  expect(commands).not.toContain("__complete");
});
