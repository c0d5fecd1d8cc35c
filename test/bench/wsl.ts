import { wslWorld } from "../wsl/world.ts";
import type { Bench } from "./support/bench.ts";
import { echoTimes, StopwatchTerminal } from "./support/stopwatch-terminal.ts";

export async function measure(bench: Bench) {
  const name = `Key echo, WSL through ${process.env.VIBEX_TEST_WSL_DISTRO ? "wsl.exe" : "the stand-in wsl.exe"}`;
  if (!bench.wants(name)) return;
  await using sshWorld = await bench.world();
  await using distro = await wslWorld();
  await using overSsh = StopwatchTerminal.vibex(sshWorld, ["shell", sshWorld.alias]);
  await overSsh.time("", "$ ");
  await using overWsl = StopwatchTerminal.vibex(distro, ["shell", distro.target]);
  await overWsl.time("", "$ ");
  await bench.compare(
    { name, unit: "ms", runs: 5, target: "SSH route + 1 ms" },
    { vibex: () => echoTimes(overWsl, 60), "SSH route": () => echoTimes(overSsh, 60) },
  );
}
