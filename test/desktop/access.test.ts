import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { type IncomingMessage, request } from "node:http";
import { delimiter, join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { WebSocket } from "ws";
import { BRIDGE_PATH, BRIDGE_PROTOCOL, SESSION_PATH } from "#desktop/bridge/shell.ts";
import { Caller } from "#protocol/wire/caller.ts";
import { webSocketTransport } from "#protocol/wire/transport.ts";
import { createClient } from "#test/support/client.ts";
import { shared } from "#test/support/shared.ts";
import { openApp, serveApp, startWithoutHosts } from "./support/app.ts";
import { fetchOutsideChromium, launchBrowser } from "./support/browser.ts";

const client = shared(async () => startWithoutHosts(await createClient()));

/** Speaks to the `vibex ui` of this test as its page would, but for the headers that are changed. */
function pageAt(link: string) {
  const { origin, hostname, port, hash } = new URL(link);
  const send = async (method: string, path: string, headers = {}) => {
    const sent = request({ hostname, port, method, path, headers: { origin, ...headers }, agent: false }).end();
    const [response] = (await once(sent, "response")) as [IncomingMessage];
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  };
  return {
    port,
    send,
    redeem: (headers = {}) => send("POST", SESSION_PATH, { authorization: `Bearer ${hash.slice(1)}`, ...headers }),
    async bridge(secret: string, headers = {}) {
      const socket = new WebSocket(origin + BRIDGE_PATH, [BRIDGE_PROTOCOL, secret], {
        headers: { origin, ...headers },
      });
      await once(socket, "open");
      return new Caller(webSocketTransport(socket));
    },
  };
}

test("a link begins one session, and only from the app's own page", async () => {
  await using ui = await serveApp(client());
  const page = pageAt(ui.url);
  const otherPort = { origin: "http://127.0.0.1:1" };
  const otherName = { host: `localhost:${page.port}` };
  for (const headers of [otherPort, otherName, { origin: "null" }, { authorization: "Bearer wrong" }]) {
    expect(await page.redeem(headers)).toMatchObject({ status: 403, body: "" });
  }
  const { status, body: secret, headers } = await page.redeem();
  expect(status).toBe(200);
  expect(headers["set-cookie"]).toBeUndefined();
  expect((await page.redeem()).status).toBe(403);

  await expect(page.bridge("wrong")).rejects.toThrow("401");
  await expect(page.bridge(new URL(ui.url).hash.slice(1))).rejects.toThrow("401");
  await expect(page.bridge(secret, otherPort)).rejects.toThrow("401");
  await expect(page.bridge(secret, otherName)).rejects.toThrow("401");
  using bridge = await page.bridge(secret);
  expect(await bridge.call("storage.get", { key: "nothing" })).toEqual({ value: null });
});

test("only the page's own files are served, and no other page may frame them", async () => {
  await using ui = await serveApp(client());
  const page = pageAt(ui.url);
  const { status, headers } = await page.send("GET", "/");
  expect(status).toBe(200);
  expect(headers["content-security-policy"]).toMatch(/script-src 'self';.*frame-ancestors 'none'/);
  expect((await page.send("GET", "/", { host: `localhost:${page.port}` })).status).toBe(403);
  for (const path of ["/../web/main.js", "/chunks/../../web/main.js", "/%2e%2e/web/main.js", "/..\\web\\main.js"]) {
    expect((await page.send("GET", path)).status).toBe(404);
  }
});

test("the bridge refuses what its contract does not have", async () => {
  await using ui = await serveApp(client());
  const page = pageAt(ui.url);
  using bridge = await page.bridge((await page.redeem()).body);
  await expect(bridge.call("constructor", {})).rejects.toMatchObject({ code: "method_unknown" });
  await expect(bridge.call("forward.open", { host: "a", port: 0 })).rejects.toMatchObject({ code: "invalid_input" });

  const { host } = await bridge.call("host.connect", { host: "127.0.0.1:1" });
  const remote = (name: string) => ({ host, name, input: {} });
  await expect(bridge.call("remote.call", remote("toString"))).rejects.toMatchObject({ code: "method_unknown" });
  await expect(bridge.call("remote.call", remote("state.get"))).rejects.toMatchObject({ code: "host_not_connected" });
  const withheld = Array.fromAsync(bridge.attach("remote.attach", remote("ssh-agent.forward")));
  await expect(withheld).rejects.toMatchObject({ code: "method_unknown" });
  await bridge.call("host.remove", { host });
});

test("a used link gives another browser nothing, and a page says when the app has stopped", async () => {
  await using browser = await launchBrowser();
  await using app = await openApp(client(), { browser, local: false });
  expect(app.page.url()).not.toContain("#");
  const other = await browser.newPage();
  await fetchOutsideChromium(other.context());
  await other.goto(app.url);
  await other.getByText("This page has no session").waitFor({ timeout: 0 });
  expect(await other.getByRole("navigation").count()).toBe(0);

  await app.server[Symbol.asyncDispose]();
  await app.page.getByText("The app's process on this computer has stopped").waitFor();
});

test("without a display `vibex desktop` opens a browser, and keeps the link out of its arguments", async () => {
  const { home, env } = client();
  const opened = join(home, "opened");
  await writeFile(join(home, "xdg-open"), `#!/bin/sh\necho "$1" >${opened}\n`, { mode: 0o755 });
  const desktop = client().spawn(["desktop"], { env: { PATH: `${home}${delimiter}${env.PATH}` } });
  await expect.poll(() => readFile(opened, "utf8")).toMatch(/^file:.*vibex\.html\n$/);
  const page = await readFile(new URL((await readFile(opened, "utf8")).trim()), "utf8");
  desktop.kill("SIGTERM");
  const { stdout, stderr } = await desktop;
  expect(stderr).toContain("Opening the app in the browser");
  expect(page).toContain(`url=${stdout.trim()}"`);
});
