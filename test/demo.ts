// `npm run demo`: starts a host that has sshd and no Node, and opens a shell on it. Both are thrown away afterwards.
import { execa } from "execa";
import { startRun } from "./support/run.ts";
import { sshWorld } from "./support/world.ts";

// Ctrl-C reaches the CLI too, which ends; this process stays to clear up.
for (const signal of ["SIGINT", "SIGHUP"]) process.on(signal, () => {});

try {
  await using _run = await startRun();
  console.error("Starting a test host.");
  await using world = await sshWorld({ host: { hostname: "demo" }, account: { name: "demo" } });
  const { client, alias, host, account } = world;
  process.on("SIGUSR2", () => host.proxy.cut());
  // From the shell itself, whose screen takes the place of whatever is printed here.
  const hint = `To pull the cable, run \`kill -USR2 ${process.pid}\` in another terminal. \`exit\` ends the demo.`;
  await account.writeFile(".bash_profile", `. ~/.profile; echo '${hint}'\n`);
  const { TERM, COLORTERM, LANG } = process.env;
  const { exitCode } = await execa(process.execPath, client.cliArguments(["shell", alias]), {
    env: { ...client.env, TERM, COLORTERM, LANG },
    extendEnv: false,
    stdio: "inherit",
    reject: false,
  });
  process.exitCode = exitCode ?? 1;
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
