import { mkdir, mkdtempDisposable, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listAliases } from "./aliases.ts";

test("lists names once and in order, through Include, from a file as people save it", async () => {
  await using folder = await mkdtempDisposable(join(tmpdir(), "vibex-aliases-"));
  const [config, more] = [join(folder.path, "config"), join(folder.path, "conf d")];
  await mkdir(join(more, "a folder"), { recursive: true });
  await writeFile(join(more, "2"), `Host third first\nInclude ${config}`);
  await writeFile(join(more, "1"), "HOST=second");
  await symlink("gone", join(more, "3"));
  const lines = [
    "\uFEFFHost first *.example !bad # a comment",
    "\tHostName not-an-alias",
    "# Host commented",
    "Match all",
    `include "${more}/*" ${folder.path}/absent`,
    ' host\t"last"',
  ];
  await writeFile(config, lines.join("\r\n"));
  expect(await listAliases(config)).toEqual(["first", "second", "third", "last"]);
  await expect(listAliases(join(folder.path, "absent"))).rejects.toMatchObject({ code: "ssh_config_invalid" });
});
