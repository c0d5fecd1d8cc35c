import type { Runtime } from "#client/runtime.ts";
import type { Account } from "../support/machine.ts";
import { type Bench, timed } from "./support/bench.ts";

const CHANGES = 20;

/** Fifty files to a folder, dated in the past so that Git trusts its index for all of them. */
const makeRepository = (folder: string, count: number) => `git init -q ${folder} && cd ${folder} && awk 'BEGIN {
  for (i = 0; i < ${count}; i++) {
    place = sprintf("area-%d/module-%d", i / 2000, i / 50)
    if (i % 50 == 0) system("mkdir -p " place)
    file = sprintf("%s/file-%d.ts", place, i)
    print "export const value = " i % 100 ";" > file
    close(file)
  }
}' && find area-* -exec touch -d yesterday {} + && git add . &&
git -c user.name=Bench -c user.email=bench@example.test -c gc.auto=0 commit -qm Start && mkdir new &&
for i in $(seq ${CHANGES / 2}); do echo >>area-0/module-0/file-$i.ts; echo >new/$i.ts; done`;

export async function measure(bench: Bench) {
  await using world = await bench.world();
  await using runtime = bench.runtime(world);
  for (const count of [10_000, 100_000]) {
    const name = `Git status, ${count.toLocaleString("en")} files`;
    const cached = `${name}, with core.untrackedCache`;
    const aligned = `${cached} and status.showUntrackedFiles=all`;
    if (!bench.wants(name, cached, aligned)) continue;
    const workspace = `repository-${count}`;
    await world.account.exec(makeRepository(workspace, count));
    await runtime.call("project.add", { path: workspace });
    await runtime.call("workspace.create", { project: workspace, name: workspace });
    const row = { unit: "ms", target: "1.3x + a round trip", runs: 15 };
    await bench.compare({ ...row, name }, contenders(runtime, world.account, workspace));
    await world.account.exec(`cd ${workspace} && git config core.untrackedCache true && git status`);
    await bench.compare({ ...row, name: cached }, contenders(runtime, world.account, workspace));
    await world.account.exec(`cd ${workspace} && git config status.showUntrackedFiles all && git status`);
    await bench.compare({ ...row, name: aligned }, contenders(runtime, world.account, workspace));
    await world.account.exec(["rm", "-rf", workspace]);
  }
}

function contenders(runtime: Runtime, account: Account, workspace: string) {
  return {
    vibex: () =>
      timed(async () => {
        const { files } = await runtime.call("git.status", { workspace });
        if (files.length !== CHANGES) throw new Error(`The status lists ${files.length} files.`);
      }),
    async "git status on the host"() {
      const script = 'start=$EPOCHREALTIME; git status >/dev/null; echo "$start $EPOCHREALTIME"';
      const [start, end] = (await account.exec(["bash", "-c", `cd ${workspace}; ${script}`])).split(" ").map(Number);
      return (end - start) * 1000;
    },
  };
}
