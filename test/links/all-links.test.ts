import { describe, expect, test } from "vitest";
import { startHost } from "#test/support/host.ts";
import { shared } from "#test/support/shared.ts";
import { sshWorld } from "#test/support/world.ts";
import { linkSuite } from "./link-suite.ts";
import { logIn, run, transports } from "./person.ts";

const host = shared(() => startHost({ sshdConfig: "MaxSessions 1" }));
const world = shared(() => sshWorld({ host: host() }));

describe.each(transports)("the %s link", (transport) => linkSuite(() => logIn(world(), { transport })));

describe("the local link", () => linkSuite(() => logIn({ ...world(), alias: "local" })));

test.each(["debian11", "debian13", "busybox"] as const)("both SSH links log in to %s", async (image) => {
  await using other = await sshWorld({ host: { image } });
  for (const transport of transports) {
    await using link = await logIn(other, { transport });
    await expect(link.openSocket?.("/nowhere")).rejects.toMatchObject({ code: "socket_unavailable" });
    expect(await run(link, "id -un")).toBe(other.account.name);
  }
});
