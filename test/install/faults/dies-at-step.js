// A version whose upgrader, and the command that started it, are killed just before the upgrader's Nth change to the
// state folder. N comes from ~/die-at-step, which is replaced by a description of the step.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { homedir } from "node:os";
import { join, relative } from "node:path";

const orders = join(homedir(), "die-at-step");
const state = process.env.VIBEX_STATE_DIR;
if (process.argv.includes("--takeover") && fs.existsSync(orders)) {
  const { writeFileSync } = fs;
  let left = Number(fs.readFileSync(orders, "utf8"));
  for (const name of ["renameSync", "symlinkSync", "writeFileSync", "rmSync"]) {
    const original = fs[name];
    fs[name] = (...args) => {
      const path = String(args[name === "symlinkSync" ? 1 : 0]);
      const changes = name !== "rmSync" || fs.existsSync(path);
      if (path.startsWith(state) && changes && --left === 0) {
        writeFileSync(orders, `${name} ${relative(state, path)}`);
        process.kill(process.ppid, "SIGKILL");
        process.kill(process.pid, "SIGKILL");
      }
      return original(...args);
    };
  }
  syncBuiltinESMExports();
}
