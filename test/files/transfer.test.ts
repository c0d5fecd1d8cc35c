import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmod, mkdir, readdir, symlink, writeFile } from "node:fs/promises";
import { type AddressInfo, connect, createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { WebSocket } from "ws";
import { download, upload } from "#orchestrator/transfer/copy.ts";
import { forwardPort } from "#orchestrator/transfer/forward.ts";
import { shared } from "../support/shared.ts";
import { startWebServer } from "./start-web-server.ts";
import { connectedWorld } from "./world.ts";

const MIB = 2 ** 20;
const world = shared(() => connectedWorld({ tmpfs: { "/small": "rw,size=1m,mode=1777" } }));
const here = (...names: string[]) => join(world().client.home, ...names);

/** Every entry's kind, link target and execute bit, and every file's hash. */
const describeTree = (folder: string) =>
  `cd '${folder}' && { find . -printf '%y %p %l\\0'; find . -type f -perm -100 -print0; find . -type f -exec sha256sum -z {} +; } | LC_ALL=C sort -z`;
const localTree = async (folder: string) => (await execa("sh", ["-c", describeTree(here(folder))])).stdout;
const hostTree = (folder: string) => world().account.exec(describeTree(folder));

describe("cp", () => {
  test("a folder goes there and back unchanged", async () => {
    const { client, alias } = world();
    await mkdir(here("tree/empty folder"), { recursive: true });
    const contents = { "-n": "", "line\nbreak": "a\r\n", "日本語.txt": "語", large: randomBytes(3 * MIB), run: "#!" };
    for (const [name, content] of Object.entries(contents)) await writeFile(here("tree", name), content);
    await chmod(here("tree/run"), 0o755);
    await symlink("../nowhere", here("tree/link"));

    expect(await client.json(["cp", "-r", "tree", `${alias}:`])).toMatchObject({ files: 5 });
    expect(await hostTree("tree")).toBe(await localTree("tree"));
    await client.output(["cp", "-r", `${alias}:~/tree`, "back"]);
    expect(await localTree("back")).toBe(await localTree("tree"));
  });

  test("an upload into a folder writes through a link of its name", async () => {
    const { account, runtime } = world();
    await account.exec("echo old >kept-rc && ln -s kept-rc rc");
    await writeFile(here("rc"), "new");
    await upload(runtime, here("rc"), "");
    expect(await account.exec("readlink rc; cat kept-rc")).toBe("kept-rc\nnew");
  });

  test("a file goes into a folder or to a name, and what it replaces keeps its mode and its link", async () => {
    const { runtime, account } = world();
    await writeFile(here("note"), "new");
    await account.exec("mkdir box && echo old >secret && chmod 600 secret && ln -s secret shortcut");
    for (const to of ["box", "box/renamed", "shortcut"]) await upload(runtime, here("note"), to);
    expect(await account.exec("cat box/note box/renamed secret; stat -c %a secret; readlink shortcut")).toBe(
      "newnewnew600\nsecret",
    );
    await download(runtime, "box/.", here("contents"), { recursive: true });
    expect(await readdir(here("contents"))).toEqual(["note", "renamed"]);
  });

  test("bad paths get a clear error", async () => {
    const { runtime, client } = world();
    await writeFile(here("one"), "1");
    await expect(download(runtime, "missing", here())).rejects.toMatchObject({ code: "file_not_found" });
    await expect(download(runtime, "/etc", here())).rejects.toMatchObject({ next: "Add -r to copy it." });
    await expect(upload(runtime, here("one"), "missing/")).rejects.toMatchObject({ code: "file_not_found" });
    await expect(upload(runtime, here("one"), "/etc")).rejects.toMatchObject({ code: "file_denied" });
    await expect(upload(runtime, here("one"), "/dev/null")).rejects.toThrow("a device has that name");
    expect(await client.run(["cp", "one", "two"])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("TARGET:PATH"),
    });
  });

  test("entries that cannot be copied are listed, and the rest arrive", async () => {
    const { runtime, account } = world();
    await account.exec(
      String.raw`mkdir odd && cd odd && mkfifo pipe && touch fine locked "$(printf 'caf\351')" && chmod 0 locked`,
    );
    await expect(download(runtime, "odd", here(), { recursive: true })).rejects.toMatchObject({
      code: "copy_incomplete",
      detail:
        '"caf\uFFFD": its name is not UTF-8\n"locked": permission denied\n"pipe": is a socket, a pipe or a device',
    });
    expect(await readdir(here("odd"))).toEqual(["fine"]);
  });

  test("a full disk leaves the old file whole, and nothing beside it", async () => {
    const { runtime, account } = world();
    await account.exec("echo old >/small/file");
    await writeFile(here("file"), randomBytes(2 * MIB));
    await expect(upload(runtime, here("file"), "/small")).rejects.toMatchObject({ code: "disk_full" });
    expect(await account.exec("ls -A /small; cat /small/file")).toBe("file\nold");
  });

  test("after a cut, a copy goes on from where it was, in both directions", async () => {
    const { runtime, host } = world();
    await mkdir(here("bulk"));
    for (let index = 0; index < 48; index++) await writeFile(here("bulk", `a${index}`), randomBytes(MIB / 2));
    await writeFile(here("bulk/b"), randomBytes(24 * MIB));
    const copies = {
      up: () => upload(runtime, here("bulk"), "bulk", { recursive: true }),
      down: () => download(runtime, "bulk", here("bulk-back"), { recursive: true }),
    };
    for (const direction of ["up", "down"] as const) {
      const before = { bytes: host.proxy.bytes[direction], connections: host.proxy.connections };
      // Once among the small files, and once late in the large one.
      const cuts = host.proxy.cutAfter(20 * MIB, direction).then(() => host.proxy.cutAfter(26 * MIB, direction));
      await Promise.all([copies[direction](), cuts]);
      expect(host.proxy.connections).toBeGreaterThanOrEqual(before.connections + 2);
      // Each cut may lose a stream's window and a batch. Starting either part again would cost more.
      expect(host.proxy.bytes[direction] - before.bytes).toBeLessThan(62 * MIB);
    }
    expect(await hostTree("bulk")).toBe(await localTree("bulk"));
    expect(await localTree("bulk-back")).toBe(await localTree("bulk"));
  });
});

describe("ports", () => {
  const web = shared(() => startWebServer(world()));

  async function expectEchoes(port: number) {
    const body = randomBytes(MIB).toString("hex");
    const response = await fetch(`http://127.0.0.1:${port}`, {
      method: "POST",
      body,
      headers: { connection: "close" },
    });
    expect((await response.text()) === body).toBe(true);
    const socket = new WebSocket(`ws://127.0.0.1:${port}`);
    await once(socket, "open");
    socket.send("hello");
    expect(String((await once(socket, "message"))[0])).toBe("hello");
    return socket;
  }

  test("the account's own listeners are listed with their process, and sshd's is not", async () => {
    const { port, second, pid } = web();
    expect(await world().client.json(["ports", world().alias])).toEqual([
      { port, addresses: ["127.0.0.1"], forwardable: true, pid, process: expect.any(String) },
      { port: port + 1, addresses: [second], forwardable: true, pid, process: expect.any(String) },
    ]);
  });

  test("HTTP and WebSocket go through a forward on the same number, before and after a cut", async () => {
    const { client, alias, host } = world();
    const { port } = web();
    const forward = client.spawn(["--json", "forward", alias, `${port}`]);
    expect(JSON.parse(String((await once(forward.stdout, "data"))[0]))).toMatchObject({ localPort: port });
    const socket = await expectEchoes(port);
    host.proxy.cut();
    await once(socket, "close");
    (await expectEchoes(port)).terminate();
    forward.kill("SIGINT");
    await forward;
  });

  test("a connection that is closed one way still carries the answer", async () => {
    await using forward = await forwardPort(world().runtime, { port: web().port + 1 });
    const socket = connect({ host: "127.0.0.1", port: forward.localPort, allowHalfOpen: true });
    expect(await text(socket.end(Buffer.alloc(3 * MIB)))).toBe(`${3 * MIB}`);
  });

  test("a taken local port gives way to another unless it was named, and a closed remote one is reported", async () => {
    const { runtime } = world();
    await using taken = createServer().listen(0, "127.0.0.1");
    await once(taken, "listening");
    const { port } = taken.address() as AddressInfo;
    await expect(forwardPort(runtime, { port, localPort: port })).rejects.toMatchObject({ code: "port_in_use" });
    const failure = Promise.withResolvers();
    await using forward = await forwardPort(runtime, { port, onFailure: failure.resolve });
    expect(forward.localPort).not.toBe(port);
    await once(connect(forward.localPort, "127.0.0.1").resume(), "close");
    expect(await failure.promise).toMatchObject({ code: "port_closed" });
  });
});
