import { afterEach, beforeEach, vi } from "vitest";
import { linkSuite } from "#test/links/link-suite.ts";
import { shared } from "#test/support/shared.ts";
import { parseTarget } from "#tunnels/providers.ts";
import { startWsl } from "./world.ts";

const unasked = () => Promise.reject(new Error("WSL has nothing to ask."));
const prompter = { trustHostKey: unasked, ask: unasked, notice() {} };
const wsl = shared(() => startWsl());

beforeEach(() => void vi.stubEnv("PATH", wsl().env.PATH));
afterEach(() => void vi.unstubAllEnvs());

linkSuite(() => parseTarget(`wsl:${wsl().distro}`).open({ prompter }));
