import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { localScriptedAgent } from "#test/agents/scripted-agent.ts";
import { fetchOutsideChromium, launchBrowser } from "#test/desktop/support/browser.ts";
import { createClient } from "#test/support/client.ts";

/** Serves the page, and passes its WebSockets on to the server without `Origin`, which the server refuses. */
async function servePage(serverSocket) {
  const { outputFiles } = await build({
    entryPoints: [join(import.meta.dirname, "page.ts")],
    bundle: true,
    platform: "browser",
    target: "chrome130",
    globalName: "page",
    write: false,
  });
  const sockets = new Set();
  let isCut = false;
  const server = createServer((request, response) => {
    const isScript = request.url === "/page.js";
    response.setHeader("content-type", isScript ? "text/javascript" : "text/html");
    response.end(isScript ? outputFiles[0].text : '<!doctype html><script src="/page.js"></script>');
  });
  server.on("upgrade", ({ url, headers: { origin: _, ...headers } }, socket) => {
    if (isCut) return socket.destroy();
    const onward = connect(serverSocket);
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    onward.write(`GET ${url} HTTP/1.1\r\n${lines.join("")}\r\n`);
    socket.pipe(onward).pipe(socket);
    for (const [one, other] of [
      [socket, onward],
      [onward, socket],
    ]) {
      sockets.add(one.on("error", () => {}).on("close", () => other.destroy()));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const cut = () => {
    isCut = true;
    for (const socket of sockets) socket.destroy();
  };
  return {
    url: `http://127.0.0.1:${server.address().port}/`,
    cut,
    restore() {
      isCut = false;
    },
    [Symbol.dispose]() {
      cut();
      server.close().closeAllConnections();
    },
  };
}

test("in Chromium, the client pairs, types in a terminal, follows an agent and reconnects", async () => {
  await using client = await createClient();
  const { socket, publicKey } = await client.json(["connect", "local"]);
  using site = await servePage(socket);
  await using browser = await launchBrowser();
  const context = await browser.newContext();
  await fetchOutsideChromium(context);
  const tab = await context.newPage();
  const errors = [];
  tab.on("pageerror", (error) => errors.push(error));
  await tab.goto(site.url);
  const run = (name, argument?) =>
    tab.evaluate(([name, argument]) => globalThis.page[name](argument), [name, argument]);
  const said = async () => (await run("readTimeline")).filter(({ kind }) => kind === "message").map(({ text }) => text);

  const { code } = await client.json(["device", "pair", "local", "--permission", "full-control"]);
  expect(await run("pair", { code, publicKey })).toBe("full-control");
  expect(await client.output(["device", "list", "local"])).toContain("a browser");

  await client.output(["term", "new", "local", "work", "--", "sh", "-c", "seq -f 'line %g' 3000; exec sh"]);
  await expect.poll(() => client.output(["term", "read", "local", "work"])).toContain("line 3000");
  await run("openTerminal", "work");
  await run("type", "COUNT=$((6*7)); echo set $COUNT\r");
  await expect.poll(() => run("readScreen")).toContain("set 42");
  // The scrollback is sent compressed.
  expect(await run("readScreen")).toContain("line 17\r");

  const agent = await run("followAgent", localScriptedAgent);
  await run("prompt", "say Before");
  await expect.poll(said).toEqual(["Before"]);

  site.cut();
  await expect.poll(() => run("phase")).toBe("reconnecting");
  await run("type", "COUNT=$((COUNT+1))\r");
  await client.output(["agent", "prompt", "local", agent, "say Meanwhile"]);
  await client.output(["restart", "local"]);
  site.restore();
  await run("type", "echo now $COUNT\r");
  await expect.poll(() => run("readScreen")).toContain("now 43");
  await run("prompt", "say After");
  await expect.poll(said).toEqual(["Before", "Meanwhile", "After"]);
  expect(errors).toEqual([]);
});
