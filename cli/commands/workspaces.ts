import type { Command } from "@commander-js/extra-typings";
import type { Workspace } from "#protocol/contract/workspaces.ts";
import { callWithProgress } from "../call-with-progress.ts";
import type { Cli } from "../cli.ts";
import { table, wholeNumber } from "../format.ts";
import { readStdin } from "../read-stdin.ts";
import { addProjectCommands } from "./projects.ts";

const STATE_CHANGES = [
  ["close", "closed", "start no new work in a workspace; its record, its worktree and what runs in it stay"],
  ["reopen", "active", "make a closed or archived workspace active again"],
  ["archive", "archived", "close a workspace and put it away"],
] as const;

export function addWorkspacesCommands(program: Command, cli: Cli): void {
  addProjectCommands(program, cli);
  const group = program.command("workspace").description("make, list, close and delete a project's workspaces");
  const command = (name: string, description: string) =>
    group.command(name).description(description).argument("<target>");
  const subcommand = (name: string, description: string) =>
    command(name, description).argument("<workspace>", "its name, PROJECT/NAME or id");

  command("new", "make a workspace on a branch's worktree, on an existing worktree, or on the project's root")
    .argument("<project>")
    .argument("<name>")
    .option("--branch <branch>", "work on this branch in a worktree of its own, making both if need be")
    .option("--from <commit>", "where a new branch starts")
    .option("--worktree <path>", "work in this existing worktree")
    .action(async (target, project, name, { branch, from, worktree: typed }) => {
      const worktree = typed && (await cli.hostPath(target, typed));
      const request = { project, name, branch, from, worktree };
      const workspace = await callWithProgress(cli, cli.connect(target), "workspace.create", request);
      if (workspace.warning) cli.note(workspace.warning);
      cli.print(workspace, `Workspace ${name} is at ${workspace.path}.`);
    });

  command("list", "list workspaces, of one project or of all")
    .argument("[project]")
    .action(async (target, project) => {
      const runtime = cli.connect(target);
      const [workspaces, projects] = await Promise.all([
        runtime.call("workspace.list", { project }),
        runtime.call("project.list", {}),
      ]);
      const owners = new Map<string | null, string>(projects.map(({ id, name }) => [id, name]));
      const toRow = ({ name, projectId, state, missing, branch, path, id }: Workspace) => {
        const owner = owners.get(projectId) ?? "-";
        return [name, owner, missing ? `${state}, missing` : state, branch ?? "-", path, id];
      };
      const headings = ["NAME", "PROJECT", "STATE", "BRANCH", "FOLDER", "ID"];
      cli.print(workspaces, table(headings, workspaces.map(toRow), "No workspaces. `vibex workspace new` makes one."));
    });

  for (const [name, state, description] of STATE_CHANGES) {
    subcommand(name, description).action(async (target, workspace) => {
      const changed = await cli.connect(target).call("workspace.update", { workspace, state });
      cli.print(changed, `Workspace ${changed.name} is ${state}.`);
    });
  }

  subcommand("rename", "give a workspace another name; its folder stays where it is")
    .argument("<new-name>")
    .action(async (target, workspace, name) => {
      const renamed = await cli.connect(target).call("workspace.update", { workspace, name });
      cli.print(renamed, `Renamed ${workspace} to ${name}.`);
    });

  subcommand("relocate", "say where a missing worktree, or its project's root, was moved to")
    .argument("<path>")
    .action(async (target, workspace, typed) => {
      const path = await cli.hostPath(target, typed);
      const moved = await cli.connect(target).call("workspace.relocate", { workspace, path });
      cli.print(moved, `Workspace ${moved.name} is ${moved.missing ? "still missing from" : "at"} ${moved.path}.`);
    });

  subcommand("delete", "delete a workspace's record; its branch stays, and so does its worktree unless asked")
    .option("--with-worktree", "delete the worktree's folder too")
    .option("--force", "lose uncommitted files, and end running work")
    .action(async (target, workspace, { withWorktree, force: isForced }) => {
      const runtime = cli.connect(target);
      // If the worktree is kept, no file can be lost, so --yes is enough to end running work, as it is for `stop`.
      let force = Boolean(isForced || (cli.options.yes && !withWorktree));
      if (!isForced && !cli.options.yes) {
        const { blockers, ignored, hasNotes } = await runtime.call("workspace.losses", { workspace, withWorktree });
        const extras = [hasNotes && "its notes", ignored.length > 0 && `its ignored files (${ignored.join(", ")})`];
        const extrasText = extras.filter(Boolean).join(" and ");
        force = !withWorktree && blockers.length > 0;
        const question = [`Delete ${workspace}${extrasText && ` with ${extrasText}`}?`, ...blockers].join("\n  ");
        if (force || (extrasText && blockers.length === 0)) await cli.confirm(question);
      }
      cli.print(
        await callWithProgress(cli, runtime, "workspace.delete", { workspace, withWorktree, force }),
        withWorktree
          ? `Deleted ${workspace} and its worktree. The branch stays.`
          : `Deleted ${workspace}. Its files stay.`,
      );
    });

  subcommand("notebook", "print a workspace's Markdown notebook, or change it")
    .option("--append <text>", "add a line")
    .option("--write", "replace it with standard input")
    .option("--revision <number>", "change it only if it is still at this revision", wholeNumber(0, 2 ** 48))
    .action(async (target, workspace, { append, write, revision }) => {
      const runtime = cli.connect(target);
      const notebook = await runtime.call("notebook.read", { workspace });
      if (append === undefined && !write) return cli.print(notebook, notebook.text.replace(/\n$/, ""));
      const start = write ? await readStdin() : notebook.text;
      const text = append === undefined ? start : `${start}${/[^\n]$/.test(start) ? "\n" : ""}${append}\n`;
      cli.print(await runtime.call("notebook.write", { workspace, text, revision: revision ?? notebook.revision }), "");
    });
}
