// Behind every script in package.json: `run.cjs start ARGS…`, or `run.cjs FILE.ts ARGS…`.
const { launchCli, launchTask } = require("./launcher/launch.cjs");

const [task = "start", ...args] = process.argv.slice(2);

// npm has moved to the package's root, but a path in the arguments is meant from where the user is.
if (process.env.INIT_CWD && /^(start|bundle)$/.test(process.env.npm_lifecycle_event ?? "")) {
  process.chdir(process.env.INIT_CWD);
}
// What npm says of this package would mislead an npm or nvm that is run further down, in a `local` terminal too.
for (const name of Object.keys(process.env)) {
  if (/^(npm_(package_|lifecycle_|command$|config_(\w+_)?prefix$)|INIT_CWD$)/.test(name)) delete process.env[name];
}

if (task === "start") launchCli(args.length > 0 ? args : ["desktop"]);
else launchTask(task, args);
