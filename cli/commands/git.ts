import { type Command, Option } from "@commander-js/extra-typings";
import type { GitStatus } from "#protocol/contract/git.ts";
import type { RemoteApi } from "#protocol/contract.ts";
import { VibexError } from "#protocol/errors.ts";
import type { InputOf, MethodName, OutputOf } from "#protocol/wire/api.ts";
import { messagesOf } from "#protocol/wire/stream.ts";
import { callWithProgress } from "../call-with-progress.ts";
import type { Cli } from "../cli.ts";
import { age, collect, table, wholeNumber } from "../format.ts";
import { diffText, statusText } from "../git-text.ts";

const REMOTE = ["--remote <remote>", "the remote to use"] as const;
const STAGING = {
  stage: "stage files, folders or one hunk",
  unstage: "unstage files, folders or one hunk",
  discard: "throw away unstaged changes and untracked files, or one hunk",
};

export function addGitCommands(program: Command, cli: Cli): void {
  const group = program.command("git").description("review, stage, commit and exchange a workspace's changes");
  const command = (name: string, description: string) =>
    group
      .command(name)
      .description(description)
      .argument("<target>")
      .argument("<workspace>", "its name, PROJECT/NAME or id");
  const call = <Name extends MethodName<RemoteApi>>(
    target: string,
    method: Name,
    input: InputOf<RemoteApi, Name>,
  ): Promise<OutputOf<RemoteApi, Name>> => callWithProgress(cli, cli.connect(target), method, input);
  const show = (status: GitStatus): void => cli.print(status, statusText(status));

  command("status", "show the branch and the changed files")
    .option("--watch", "show them again at each change; with --json, one value a line")
    .action(async (target, workspace, { watch }) => {
      if (!watch) return show(await call(target, "git.status", { workspace }));
      await cli.connect(target).follow("git.watch", {
        signal: cli.signal,
        input: () => ({ workspace }),
        async use(stream) {
          for await (const status of messagesOf(stream)) cli.print(status, `${statusText(status)}\n`);
        },
      });
    });

  command("diff", "show unstaged changes, with an id for each hunk; an untracked file is shown if named")
    .argument("[paths...]")
    .option("--staged", "show what is staged")
    .addOption(new Option("--commit <commit>", "show what a commit changed").conflicts("staged"))
    .action(async (target, workspace, paths, { staged, commit }) => {
      const diff = await call(target, "git.diff", { workspace, paths, staged, commit });
      cli.print(diff, diffText(diff.files));
      if (diff.truncated) cli.note("The diff is too long to show whole. Name the paths that you want.");
    });

  for (const action of ["stage", "unstage", "discard"] as const) {
    command(action, STAGING[action])
      .argument("<paths...>", "from the workspace's folder; . is everything")
      .option("--hunk <id>", "only this hunk, as `vibex git diff` names it")
      .action(async (target, workspace, paths, { hunk }) => {
        const [path = ".", ...others] = paths;
        if (hunk !== undefined && others.length > 0) throw new VibexError("invalid_input", "--hunk takes one path.");
        if (action === "discard") {
          const what = hunk === undefined ? "unstaged changes and untracked files in" : "that hunk of";
          await cli.confirm(`Throw away ${what} ${paths.join(", ")}? This cannot be undone.`);
        }
        if (hunk === undefined) show(await call(target, `git.${action}`, { workspace, paths }));
        else show(await call(target, "git.hunk", { workspace, action, path, hunk }));
      });
  }

  command("commit", "commit what is staged")
    .requiredOption("-m, --message <text>", "the commit's message; each further one is a paragraph", collect)
    .option("--amend", "replace the last commit")
    .action(async (target, workspace, { message, amend }) =>
      show(await call(target, "git.commit", { workspace, message: message.join("\n\n"), amend })),
    );

  command("log", "show history, newest first")
    .argument("[ref]", "a branch, tag or commit")
    .option("--path <path>", "only commits that changed this")
    .option("-n, --limit <count>", "how many; 50 unless given", wholeNumber(1, 1000))
    .option("--skip <count>", "leave out this many first", wholeNumber(0, 2 ** 30))
    .action(async (target, workspace, ref, options) => {
      const log = await call(target, "git.log", { workspace, ref, ...options });
      const rows = log.commits.map(({ id, authoredAt, author, subject }) => [
        id.slice(0, 8),
        age(authoredAt),
        author,
        subject,
      ]);
      cli.print(log, table(["COMMIT", "AGE", "AUTHOR", "SUBJECT"], rows, "No commits."));
    });

  command("branches", "list local and remote branches").action(async (target, workspace) => {
    const branches = await call(target, "git.branches", { workspace });
    const rows = branches.map(({ current, name, head, committedAt, upstream }) => [
      `${current ? "*" : " "} ${name}`,
      head.slice(0, 8),
      age(committedAt),
      upstream,
    ]);
    cli.print(branches, table(["  BRANCH", "COMMIT", "AGE", "UPSTREAM"], rows, "The repository has no commit yet."));
  });

  command("switch", "switch to a branch")
    .argument("<branch>")
    .option("-c, --create", "make the branch")
    .addOption(new Option("--from <commit>", "make the branch, starting here").implies({ create: true }))
    .action(async (target, workspace, branch, options) =>
      show(await call(target, "git.switch", { workspace, branch, ...options })),
    );

  command("delete-branch", "delete a local branch")
    .argument("<branch>")
    .option("--force", "even if it is not merged")
    .action(async (target, workspace, branch, { force }) => {
      cli.print(await call(target, "git.delete-branch", { workspace, branch, force }), `Deleted branch ${branch}.`);
    });

  command("fetch", "fetch from every remote")
    .option(...REMOTE)
    .action(async (target, workspace, { remote }) => show(await call(target, "git.fetch", { workspace, remote })));

  command("pull", "pull the branch's upstream")
    .option("--merge", "merge if the branches have diverged")
    .addOption(new Option("--rebase", "rebase if they have").conflicts("merge"))
    .action(async (target, workspace, { merge, rebase }) =>
      show(await call(target, "git.pull", { workspace, mode: rebase ? "rebase" : merge && "merge" })),
    );

  command("push", "push the branch, setting its upstream the first time")
    .option(...REMOTE)
    .action(async (target, workspace, { remote }) => show(await call(target, "git.push", { workspace, remote })));

  command("conflict", "print the base's, our and their version of a conflicted file")
    .argument("<path>")
    .action(async (target, workspace, path) => {
      const versions = await call(target, "git.conflict", { workspace, path });
      const sides = (["base", "ours", "theirs"] as const).map(
        (side) => `=== ${side}\n${versions[side]?.replace(/\n$/, "") ?? "(no such file)"}`,
      );
      cli.print(versions, versions.withheld ? `Not shown: ${versions.withheld}.` : sides.join("\n"));
    });

  command("resolve", "resolve a conflicted file by taking one side whole")
    .argument("<path>")
    .addOption(new Option("--take <side>", "which side").choices(["ours", "theirs"] as const).makeOptionMandatory())
    .action(async (target, workspace, path, { take }) =>
      show(await call(target, "git.resolve", { workspace, path, side: take })),
    );

  command("continue", "go on with a merge, rebase, cherry-pick or revert").action(async (target, workspace) =>
    show(await call(target, "git.continue", { workspace })),
  );

  command("abort", "give up a merge, rebase, cherry-pick or revert, and any resolutions made in it").action(
    async (target, workspace) => show(await call(target, "git.abort", { workspace })),
  );
}
