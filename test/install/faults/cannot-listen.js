// A version whose server gets past its commit, and then cannot serve. The way back is held up until an attached client
// has tried to start it too, which is the worst order.
import childProcess from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { Server } from "node:http";
import { homedir } from "node:os";
import { join } from "node:path";

const tried = join(homedir(), "client-tried");

Server.prototype.listen = () => {
  if (!process.argv.includes("--takeover")) writeFileSync(tried, "");
  throw new Error("This build cannot listen.");
};

const { spawn } = childProcess;
childProcess.spawn = (program, args, options) => {
  const deadline = args.includes("revert") ? performance.now() + 60_000 : 0;
  while (performance.now() < deadline && !existsSync(tried)) childProcess.spawnSync("sleep", ["0.05"]);
  return spawn(program, args, options);
};
