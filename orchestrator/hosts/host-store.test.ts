import { mkdtempDisposableSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { HostStore } from "./host-store.ts";

const server = { publicKey: "k", serverId: "s", version: "1.0.0", machine: "m", launcher: "/l", socket: "/s" };
const record = { target: "box", server };

async function filled() {
  const folder = mkdtempDisposableSync(join(tmpdir(), "vx-store-"));
  const store = new HostStore(join(folder.path, "home"));
  store.identity();
  await store.write(record);
  const file = join(store.home, "hosts", readdirSync(join(store.home, "hosts"))[0]);
  return { store, file, [Symbol.dispose]: () => folder.remove() };
}

test("keeps one identity and each host in files that only the user can read", async () => {
  using made = await filled();
  const { store, file } = made;
  expect(new HostStore(store.home).identity().publicKey).toBe(store.identity().publicKey);
  expect(store.read({ target: "box" })).toEqual(record);
  expect(store.read({ target: "box", configFile: "/other" })).toBeUndefined();
  const modes = [store.home, join(store.home, "identity.json"), file].map((path) => statSync(path).mode & 0o777);
  expect(modes).toEqual([0o700, 0o600, 0o600]);
});

test("reads format 1, also as a Windows editor saves it", async () => {
  using made = await filled();
  const stored = `{"format":1,"target":"box","installDir":"/opt/v",\r\n"server":${JSON.stringify(server)}}\r\n`;
  writeFileSync(made.file, `\uFEFF${stored}`);
  expect(made.store.read({ target: "box" })).toEqual({ ...record, installDir: "/opt/v" });
});

test.each([
  ['{"format":2,"target":"box"}', "data_too_new"],
  ['{"format":1,"target":"bo', "data_damaged"],
  ['{"format":1,"target":"box","server":{}}', "data_damaged"],
  ["null", "data_damaged"],
])("refuses %s and leaves it as it is", async (text, code) => {
  using made = await filled();
  writeFileSync(made.file, text);
  expect(() => made.store.read({ target: "box" })).toThrow(
    expect.objectContaining({ code, message: expect.stringContaining(made.file) }),
  );
  expect(readFileSync(made.file, "utf8")).toBe(text);
});
