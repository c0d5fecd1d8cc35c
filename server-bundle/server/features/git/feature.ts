import { Serially } from "#protocol/async/serially.ts";
import type { GitStatus, gitArea } from "#protocol/contract/git.ts";
import { VibexError } from "#protocol/errors.ts";
import { readableWorkspace } from "../../core/access/readable-workspace.ts";
import type { CallContext, Feature, ServerContext } from "../../core/context.ts";
import { finishOperation, readConflict, takeSide } from "./conflicts.ts";
import { readDiff, requireCommit } from "./diff.ts";
import { Git } from "./git.ts";
import { listBranches, readLog, requireBranchName } from "./history.ts";
import { fetch, pull, push } from "./remotes.ts";
import { applyHunk, discard, stage, unstage } from "./staging.ts";
import { readStatus } from "./status.ts";
import { StatusWatches } from "./status-watch.ts";

type Task<Input> = (git: Git, input: Input) => Promise<unknown>;
type Handler<Input> = (input: Input, call: CallContext) => Promise<GitStatus>;

export function gitFeature(context: ServerContext): Feature<typeof gitArea> {
  const { workspaces, environment } = context;
  const watches = new StatusWatches();
  const serially = new Serially();

  function open(reference: string, call: CallContext): Git {
    const { projectId, path } = readableWorkspace(context, reference, call);
    if (projectId) return new Git(environment, path, call);
    throw new VibexError("not_a_repository", "The home workspace belongs to no project.", {
      remedy: { id: "import_repository" },
    });
  }

  function change<Input extends { workspace: string }>(task: Task<Input>): Handler<Input> {
    return async (input, call) => {
      const git = open(input.workspace, call);
      try {
        await task(git, input);
        // Looking the workspace up again tells clients if its branch has changed.
        return await readStatus(open(input.workspace, call));
      } finally {
        // Notify the watchers after reading the status for the reply, so that their next status is never older than the
        // reply's.
        watches.changed(git.cwd);
      }
    };
  }

  /**
   * Runs changes to one working tree one at a time, as they would otherwise fail on the index lock. Fetch and push skip
   * this, so a slow one blocks nothing.
   */
  function queuedChange<Input extends { workspace: string }>(task: Task<Input>): Handler<Input> {
    return change((git, input) => serially.run(git.cwd, () => task(git, input)));
  }

  return {
    collections: {},
    handlers: {
      "git.status": ({ workspace }, call) => readStatus(open(workspace, call)),
      "git.watch": ({ workspace }, stream, call) => {
        const { id } = workspaces.find(workspace);
        return watches.serve(() => open(id, call), stream);
      },
      "git.diff": (request, call) => readDiff(open(request.workspace, call), request),
      "git.log": (request, call) => readLog(open(request.workspace, call), request),
      "git.branches": ({ workspace }, call) => listBranches(open(workspace, call)),
      "git.conflict": ({ workspace, path }, call) => readConflict(open(workspace, call), path),
      "git.stage": queuedChange((git, { paths }) => stage(git, paths)),
      "git.unstage": queuedChange((git, { paths }) => unstage(git, paths)),
      "git.discard": queuedChange((git, { paths }) => discard(git, paths)),
      "git.hunk": queuedChange((git, { action, path, hunk }) => applyHunk(git, { action, path, hunk })),
      "git.commit": queuedChange((git, { message, amend }) =>
        git.run(["commit", "--file=-", ...(amend ? ["--amend"] : [])], { input: message }),
      ),
      "git.switch": queuedChange(async (git, { branch, create, from }) => {
        if (!create) return git.run(["switch", branch]);
        await requireBranchName(git, branch);
        return git.run(["switch", "--create", branch, ...(from ? [await requireCommit(git, from)] : [])]);
      }),
      async "git.delete-branch"({ workspace, branch, force }, call) {
        await open(workspace, call).run(["branch", "--delete", ...(force ? ["--force"] : []), branch]);
        return {};
      },
      "git.fetch": change((git, { remote }) => fetch(git, remote)),
      "git.pull": queuedChange((git, { mode }) => pull(git, mode)),
      "git.push": change((git, { remote }) => push(git, remote)),
      "git.resolve": queuedChange((git, { path, side }) => takeSide(git, path, side)),
      "git.continue": queuedChange((git) => finishOperation(git, "--continue")),
      "git.abort": queuedChange((git) => finishOperation(git, "--abort")),
    },
  };
}
