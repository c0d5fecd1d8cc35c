import { describe } from "vitest";
import { startHost } from "#test/support/host.ts";
import { shared } from "#test/support/shared.ts";
import { sshWorld } from "#test/support/world.ts";
import { linkSuite } from "./link-suite.ts";
import { logIn, transports } from "./person.ts";

const host = shared(() => startHost({ sshdConfig: "MaxSessions 1" }));
const world = shared(() => sshWorld({ host: host() }));

describe.each(transports)("the %s link", (transport) => linkSuite(() => logIn(world(), { transport })));

describe("the local link", () => linkSuite(() => logIn({ ...world(), alias: "local" })));
