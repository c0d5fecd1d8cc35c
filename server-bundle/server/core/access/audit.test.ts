import { expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../../storage/database.ts";
import { Audit } from "./audit.ts";

const actor = { id: "d-1", name: "laptop" };

function openAudit() {
  const database = openDatabase(":memory:");
  onTestFinished(() => void database.close());
  return new Audit(database, console);
}

test("is bounded, and a flood of refusals pushes out nothing that was done", () => {
  const audit = openAudit();
  for (let port = 1; port <= 12_000; port++) audit.record(actor, "port.connect", { port });
  for (let count = 0; count < 12_000; count++) audit.record(actor, "exec", {}, "permission_denied");
  const entries = audit.list({ limit: 20_000 });
  expect(entries).toHaveLength(11_000);
  expect(entries.at(-1)).toMatchObject({ subject: "port=2001" });
  expect(audit.list({ limit: 1, before: entries[999].id })).toMatchObject([{ subject: "port=12000" }]);
});

test("records names and no content, and no value can pose as another field or line", () => {
  const audit = openAudit();
  audit.record(actor, "file.writeText", { workspace: "home", path: "a name=b\n", text: "content", name: { a: 1 } });
  audit.record(actor, "exec", "not an object", "permission_denied");
  expect(audit.list({ limit: 2 }).map(({ subject }) => subject)).toEqual(["", 'workspace=home path="a name=b\\n"']);
});
