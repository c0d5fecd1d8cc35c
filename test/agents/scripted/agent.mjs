// An ACP agent whose prompt is its script: steps with `;` between them, each a word from `steps` and its argument.
// Any other prompt is said back. It uses no library, so that it runs anywhere and can break the protocol at will.
//
//   --signed-out  needs a sign-in first      --no-resume  cannot resume      --load  resumes by replaying
//   --die         exits at its start
//   --status      with --signed-out: opens a session, but takes no mode, and says so when asked
//   --loose       answers with nulls and with kinds that ACP may add later
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const has = (flag) => process.argv.includes(flag);
const credential = `${process.env.HOME}/scripted-credential`;
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const replies = new Map();
const chosen = { mode: "bold", model: "small" };
let session;
let turn = new AbortController();
let counter = 0;

const write = (text) => process.stdout.write(text) || once(process.stdout, "drain");
const send = (message) => write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const update = (sessionUpdate, fields) =>
  send({ method: "session/update", params: { sessionId: session.sessionId, update: { sessionUpdate, ...fields } } });
const say = (text) => update("agent_message_chunk", { content: { type: "text", text } });
const history = () => `${process.env.HOME}/${session.sessionId}.prompts`;

function request(method, params) {
  const id = ++counter;
  void send({ id, method, params: { sessionId: session.sessionId, ...params } });
  return new Promise((done) => replies.set(id, done));
}

async function useTool(tool, act) {
  const toolCallId = `call-${++counter}`;
  await update("tool_call", { toolCallId, status: "pending", ...tool });
  const options = ["allow_always", "allow_once", "reject_once"].map((kind) => ({
    optionId: `id-${kind}`,
    kind,
    name: { allow_always: "Always allow", allow_once: "Allow" }[kind] ?? "Reject",
  }));
  const { outcome } = await request("session/request_permission", { toolCall: { toolCallId }, options });
  if (outcome.optionId !== "id-allow_once") return update("tool_call_update", { toolCallId, status: "failed" });
  await update("tool_call_update", { toolCallId, status: "in_progress" });
  const content = [{ type: "content", content: { type: "text", text: await act() } }];
  return update("tool_call_update", { toolCallId, status: "completed", content });
}

const steps = {
  say: (text) => say(text.replaceAll("\\n", "\n")),
  /** Sends each UTF-16 unit as a chunk of its own. */
  async spell(text) {
    for (const unit of (process.env[text] ?? text).split("")) await say(unit);
  },
  think: (text) => update("agent_thought_chunk", { content: { type: "text", text } }),
  plan: (list) =>
    update("plan", {
      entries: list.split(",").map((content, index) => ({
        content,
        priority: "medium",
        status: ["completed", "in_progress"][index] ?? "pending",
      })),
    }),
  image: () => update("agent_message_chunk", { content: { type: "image", mimeType: "image/png", data: PIXEL } }),
  /** `count N [PER_SECOND]` says "1 2 3 …", a chunk each. */
  async count(argument) {
    const [total, perSecond] = argument.split(" ").map(Number);
    for (let number = 1; number <= total && !turn.signal.aborted; number++) {
      await say(`${number} `);
      if (perSecond) await sleep(1000 / perSecond);
    }
  },
  /** `rows N` makes N items: messages and finished tools by turns. */
  async rows(total) {
    for (let number = 1; number <= Number(total); number++) {
      if (number % 2) await say(`Row ${number}, with **bold** and \`code\`.`);
      else
        await update("tool_call", {
          toolCallId: `row-${++counter}`,
          title: `Row ${number}`,
          kind: "read",
          status: "completed",
        });
    }
  },
  /** `clock N` says the time in milliseconds N times, a thousand a second. */
  async clock(total) {
    const start = performance.now();
    for (let sent = 0; sent < Number(total) && !turn.signal.aborted; await sleep(1)) {
      for (; sent < Math.min(Number(total), performance.now() - start); sent++)
        await say(`${Number(process.hrtime.bigint() / 1000n) / 1000} `);
    }
  },
  /** `wait FILE` goes on once the file exists. */
  async wait(file) {
    while (!existsSync(file) && !turn.signal.aborted) await sleep(20);
  },
  touch: (file) => writeFileSync(file, ""),
  /** `edit PATH TEXT` asks, and then writes the file. */
  edit(argument) {
    const [name, ...words] = argument.split(" ");
    const path = name.startsWith("/") ? name : `${process.cwd()}/${name}`;
    const diff = {
      type: "diff",
      path,
      oldText: existsSync(path) ? readFileSync(path, "utf8") : null,
      newText: `${words.join(" ")}\n`,
    };
    return useTool({ title: `Edit ${name}`, kind: "edit", locations: [{ path }], content: [diff] }, () => {
      writeFileSync(path, diff.newText);
      return "Written.";
    });
  },
  /** `run COMMAND` asks, and then runs it. */
  run: (command) =>
    useTool(
      { title: `Run ${command}`, kind: "execute", rawInput: { command } },
      () => new Promise((done) => execFile("sh", ["-c", command], (_error, stdout, stderr) => done(stdout + stderr))),
    ),
  async ask() {
    const properties = {
      colour: { type: "string", title: "Colour", enum: ["red", "blue"] },
      count: { type: "integer", title: "Count", default: 1 },
    };
    const requestedSchema = { type: "object", properties, required: ["colour"] };
    return say(
      JSON.stringify(await request("elicitation/create", { mode: "form", message: "Which one?", requestedSchema })),
    );
  },
  /** `show WHAT` says, as JSON, the `prompt`, the `session`, the `settings`, the prompts so far, or a variable. */
  show: (what, prompt) =>
    say(
      JSON.stringify(
        { prompt, session, settings: chosen, history: readFileSync(history(), "utf8").trim().split("\n") }[what] ??
          process.env[what] ??
          null,
      ),
    ),
  mode(mode) {
    chosen.mode = mode;
    return update("current_mode_update", { currentModeId: mode });
  },
  /** `daemon FILE` leaves a process that has its own session and no parent, ignores SIGTERM and writes its pid there. */
  daemon: (file) =>
    once(
      spawn("sh", ["-c", `(trap '' TERM; exec sleep 600) & echo $! >"$0"`, resolve(file)], {
        detached: true,
        stdio: "ignore",
      }),
      "exit",
    ),
  stderr: (text) => new Promise((done) => process.stderr.write(`${process.env[text] ?? text}\n`, done)),
  junk: () =>
    write(
      'Checking for updates...\n{"half\n[1,2]\n\u0000\u00ff\n{"jsonrpc":"2.0","method":"session/update","params":7}\n',
    ),
  /** `flood MEGABYTES` of messages. */
  async flood(megabytes) {
    for (let sent = 0; sent < Number(megabytes) * 10; sent++) await say("flood ".repeat(17_500));
  },
  /** `rewrite N MEGABYTES` reports N unfinished edits, each with the old and the new text of a file of that size. */
  async rewrite(argument) {
    const [total, megabytes] = argument.split(" ").map(Number);
    for (let number = 1; number <= total; number++) {
      const [oldText, newText] = ["old", "new"].map((word) =>
        `${word} ${number}\n`.padEnd(megabytes * 2 ** 20, "text "),
      );
      const content = [{ type: "diff", path: `${process.cwd()}/file-${number}`, oldText, newText }];
      await update("tool_call", { toolCallId: `big-${++counter}`, title: `Edit ${number}`, kind: "edit", content });
    }
  },
  /** `play FILE` writes a file to stdout as it is, with SESSION standing for the session's id. */
  play: (file) => write(readFileSync(file, "utf8").replaceAll("SESSION", session.sessionId)),
  async "endless-line"() {
    for (let megabytes = 0; megabytes < 64; megabytes++) await write("x".repeat(2 ** 20));
  },
  crash: (code) => new Promise(() => process.stdout.write("", () => process.exit(Number(code)))),
  /** Ignores a cancel too. */
  hang: () => new Promise(() => {}),
  fail: (message) => Promise.reject(new Error(message)),
  nothing() {},
};

const choices = (...values) =>
  values.map((value) => ({ id: value, value, name: value[0].toUpperCase() + value.slice(1) }));
const configOptions = () => [
  ...(has("--loose") ? [{ id: "heat", name: "Heat", type: "slider", currentValue: 3 }] : []),
  {
    id: "engine",
    name: "Model",
    category: "model",
    type: "select",
    currentValue: chosen.model,
    options: choices("small", "large"),
  },
];

const isSignedOut = () => has("--signed-out") && !existsSync(credential);

function requireSignIn() {
  if (isSignedOut()) throw Object.assign(new Error("Authentication required"), { code: -32_000 });
}

function open(params) {
  if (!has("--status")) requireSignIn();
  session = { sessionId: `scripted-${process.pid}-${Date.now()}`, ...params };
  setImmediate(
    () =>
      void update("available_commands_update", {
        availableCommands: [{ name: "review", description: "Review the changes" }],
      }),
  );
  const modes = { currentModeId: chosen.mode, availableModes: choices("careful", "bold") };
  return { sessionId: session.sessionId, modes, configOptions: configOptions() };
}

/** As real agents do: listens on loopback, and shows a link that redirects there. */
async function signIn(show) {
  const server = createServer((_request, response) => {
    response.setHeader("Connection", "close").end("Signed in.", () => server.close());
  });
  await once(server.listen(Number(process.env.SIGN_IN_PORT ?? 0), "127.0.0.1"), "listening");
  const back = encodeURIComponent(`http://localhost:${Object(server.address()).port}/callback`);
  show(`${process.env.SIGN_IN_PAGE}?redirect_uri=${back}`);
  await once(server, "close");
  writeFileSync(credential, "");
}

const methods = {
  initialize: () => ({
    protocolVersion: 1,
    agentCapabilities: {
      auth: has("--status") ? { status: {} } : {},
      loadSession: has("--load"),
      promptCapabilities: { image: true },
      sessionCapabilities: has("--load") || has("--no-resume") ? {} : { resume: {} },
    },
    authMethods: has("--loose")
      ? null
      : [
          { id: "print", name: "Print a link" },
          { id: "browser", name: "Open a browser", type: "agent" },
          { id: "dialog", name: "Use a terminal", type: "terminal", args: ["--sign-in"] },
        ],
  }),
  authenticate: ({ methodId }) =>
    signIn((link) =>
      methodId === "print" ? console.error(`Go to ${link}`) : execFile(String(process.env.BROWSER), [link]),
    ),
  "auth/status": () => ({ state: isSignedOut() ? "unauthenticated" : "authenticated" }),
  "session/new": open,
  "session/resume": open,
  async "session/load"(params) {
    const opened = open(params);
    await say("Replayed history.");
    return opened;
  },
  "session/set_mode"({ modeId }) {
    requireSignIn();
    chosen.mode = modeId;
  },
  "session/set_config_option"({ value }) {
    chosen.model = value;
    return { configOptions: configOptions() };
  },
  "session/cancel": () => turn.abort(),
  async "session/prompt"({ prompt }) {
    const text = prompt.findLast(({ type }) => type === "text")?.text ?? "";
    turn = new AbortController();
    appendFileSync(history(), `${text}\n`);
    for (const step of text.split(";")) {
      const [name, ...words] = step.trim().split(" ");
      if (turn.signal.aborted) break;
      await (Object.hasOwn(steps, name) ? steps[name](words.join(" "), prompt) : say(`You said: ${step}`));
    }
    await update("usage_update", { used: 1200, size: 200_000, cost: { amount: 0.01, currency: "USD" } });
    return { stopReason: turn.signal.aborted ? "cancelled" : "end_turn" };
  },
};

async function handle({ id, method, params, result }) {
  if (!method) return replies.get(id)?.(result);
  try {
    if (!methods[method]) throw Object.assign(new Error("Method not found"), { code: -32_601 });
    const output = await methods[method](params);
    if (id !== undefined) await send({ id, result: output ?? {} });
  } catch (error) {
    const { code, message } = Object(error);
    if (id !== undefined) await send({ id, error: { code: Number.isInteger(code) ? code : -32_603, message } });
  }
}

if (has("--die")) {
  console.error("config.toml: line 3 is wrong");
  process.exitCode = 3;
} else if (has("--sign-in")) await signIn((link) => console.log(`Go to ${link}`));
else {
  for await (const line of createInterface({ input: process.stdin })) void handle(JSON.parse(line));
  process.exit();
}
