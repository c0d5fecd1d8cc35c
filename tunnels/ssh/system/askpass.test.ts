import { existsSync } from "node:fs";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { openAskpass } from "./askpass.ts";

describe.each([
  ["a script", true],
  ["Node itself, as on Windows", false],
])("with %s as the program", (_, canRunScripts) => {
  const options = { prefixesPrompts: true, canRunScripts };
  const prompt = `(me@box) See https://a.example//b/../c\n"quoted" & %PATH% $(id) ünï: `;

  test("carries a prompt and its answer exactly", async () => {
    using askpass = await openAskpass(async (text, hint) => `${hint}${text}`, options);
    const env = { ...askpass.env, SSH_ASKPASS_PROMPT: "confirm" };
    expect((await execa(askpass.env?.SSH_ASKPASS ?? "", [prompt], { env })).stdout).toBe(`confirm${prompt}`);
  });

  test("fails with nothing printed when there is no answer", async () => {
    using askpass = await openAskpass(() => Promise.reject(new Error("cancelled")), options);
    const result = await execa(askpass.env?.SSH_ASKPASS ?? "", [prompt], { env: askpass.env, reject: false });
    expect(result).toMatchObject({ exitCode: 1, stdout: "", stderr: "" });
  });

  test("leaves a ProxyCommand that runs on Node alone", async () => {
    using askpass = await openAskpass(async () => "asked", options);
    expect((await execa(process.execPath, ["-p", "1 + 1"], { env: askpass.env })).stdout).toBe("2");
  });
});

test("leaves no file behind", async () => {
  const askpass = await openAskpass(async () => "", { prefixesPrompts: true });
  const program = askpass.env?.SSH_ASKPASS ?? "";
  expect(existsSync(program)).toBe(true);
  askpass[Symbol.dispose]();
  expect(existsSync(program)).toBe(false);
});
