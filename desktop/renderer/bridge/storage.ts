import { bridge } from "./connection.ts";

/** Reads a value that `store` saved on this computer. Values survive a reload and a restart of the app. */
export async function stored<Value>(key: string): Promise<Value | undefined> {
  const { value } = await bridge().call("storage.get", { key });
  return value === null ? undefined : (JSON.parse(value) as Value);
}

/** `undefined` removes the key. Writes to one key happen in order. */
export async function store(key: string, value: unknown): Promise<void> {
  await bridge().call("storage.set", { key, value: value === undefined ? null : JSON.stringify(value) });
}
