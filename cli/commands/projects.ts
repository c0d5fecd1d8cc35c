import type { Command } from "@commander-js/extra-typings";
import type { Runtime } from "#client/runtime.ts";
import type { Project } from "#protocol/contract/workspaces.ts";
import { callWithProgress } from "../call-with-progress.ts";
import type { Cli } from "../cli.ts";
import { table } from "../format.ts";

const NAME = ["--name <name>", "what to call it; by default its folder's name"] as const;

export function addProjectCommands(program: Command, cli: Cli): void {
  const group = program.command("project").description("import, clone, list and forget Git repositories on a host");
  const command = (name: string, description: string) =>
    group.command(name).description(description).argument("<target>");

  command("browse", "list the folders in a folder of the host, marking repositories")
    .argument("[path]", "absolute, or from the host's home folder", "~")
    .option("-a, --all", "include hidden folders")
    .action(async (target, typed, { all }) => {
      const path = await cli.hostPath(target, typed);
      const listing = await cli.connect(target).call("folder.browse", { path, hidden: all });
      const rows = listing.folders.map(({ name, isRepository }) => [`${name}/`, isRepository ? "repository" : ""]);
      cli.print(listing, table([listing.path, ""], rows, `No folders in ${listing.path}.`));
      if (listing.truncated) cli.note(`Only the first ${rows.length} folders are listed.`);
    });

  command("add", "import the repository that holds a folder of the host")
    .argument("<path>", "absolute, or from the host's home folder")
    .option(...NAME)
    .option("--init", "make the folder a repository first")
    .action(async (target, typed, { name, init }) => {
      const path = await cli.hostPath(target, typed);
      const project = await cli.connect(target).call("project.add", { path, name, init });
      cli.print(project, imported(project));
    });

  command("clone", "clone a repository on the host, and import it")
    .argument("<url>")
    .argument("[path]", "where to; by default a new folder in the host's home folder")
    .option(...NAME)
    .action(async (target, url, typed, { name }) => {
      const path = typed && (await cli.hostPath(target, typed));
      const project = await callWithProgress(cli, cli.connect(target), "project.clone", { url, path, name });
      cli.print(project, imported(project));
    });

  command("list", "list projects").action(async (target) => {
    const projects = await cli.connect(target).call("project.list", {});
    const rows = projects.map(({ name, rootPath, id }) => [name, rootPath, id]);
    cli.print(projects, table(["NAME", "FOLDER", "ID"], rows, "No projects. `vibex project add` imports one."));
  });

  command("targets", "list the branches and worktrees that a workspace could be made on")
    .argument("<project>")
    .action(async (target, project) => {
      const targets = await cli.connect(target).call("project.targets", { project });
      const rows = [
        ...targets.branches.map(({ name, remote }) => [remote ? "remote branch" : "branch", name, ""]),
        ...targets.worktrees.map(({ branch, path }) => ["worktree", branch ?? "(detached)", path]),
      ];
      cli.print(targets, table(["KIND", "BRANCH", "FOLDER"], rows, "The repository has no commit yet."));
    });

  command("rename", "give a project another name")
    .argument("<project>")
    .argument("<new-name>")
    .action(async (target, project, name) => {
      cli.print(await cli.connect(target).call("project.rename", { project, name }), `Renamed ${project} to ${name}.`);
    });

  command("remove", "forget a project and its workspaces; deletes no file")
    .argument("<project>")
    .option("--force", "end the terminals and agents that run in it")
    .action(async (target, project, { force }) => {
      const runtime = cli.connect(target);
      const withNotes = force || cli.options.yes ? [] : await workspacesWithNotes(runtime, project);
      if (withNotes.length > 0) await cli.confirm(`Delete the notes of ${withNotes.join(", ")} too?`);
      cli.print(await runtime.call("project.remove", { project, force }), `Removed ${project}. Its files stay.`);
    });
}

async function workspacesWithNotes(runtime: Runtime, project: string): Promise<string[]> {
  const workspaces = await runtime.call("workspace.list", { project });
  const notebooks = await Promise.all(workspaces.map(({ id }) => runtime.call("notebook.read", { workspace: id })));
  return workspaces.filter((_, index) => notebooks[index]?.text.trim()).map(({ name }) => name);
}

function imported({ name, rootPath }: Project): string {
  return `Project ${name} is at ${rootPath}. \`vibex workspace new\` makes a workspace in it.`;
}
