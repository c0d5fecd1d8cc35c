import "./git.css";
import { ArrowDown, ArrowUp, CircleCheck, Ellipsis, GitBranch, GitMerge, X } from "lucide-react";
import type { GitStatus } from "#protocol/contract/git.ts";
import { useEntity, useOnline } from "../../bridge/app-state.ts";
import { call } from "../../bridge/remote.ts";
import { ActionButton } from "../../ui/action-button.tsx";
import { Button, IconButton, Spinner } from "../../ui/button.tsx";
import { confirm } from "../../ui/dialog.tsx";
import { countOf } from "../../ui/format.ts";
import { Menu } from "../../ui/menu.tsx";
import { Banner, Empty, Pending } from "../../ui/states.tsx";
import { attempt } from "../../ui/toast.tsx";
import { type WorkspaceRef, workspaceKey } from "../../workbench/extension.ts";
import { openTab } from "../../workbench/tabs.ts";
import { OfflineNote } from "../common/labels.tsx";
import { deleteBranch, switchBranch } from "./branches.tsx";
import { ChangeList } from "./change-list.tsx";
import { CommitBox } from "./commit-box.tsx";
import { transfer, useTransfers } from "./git-actions.ts";
import { setStatus, useGitStatus } from "./status.ts";

interface Props {
  workspaceRef: WorkspaceRef;
  status: GitStatus;
  online: boolean;
}

export default function GitPanel({ workspaceRef, visible }: { workspaceRef: WorkspaceRef; visible: boolean }) {
  const online = useOnline(workspaceRef.host);
  const isInProject = useEntity(workspaceRef.host, "workspaces", workspaceRef.workspaceId)?.projectId !== null;
  const { status, error, reload } = useGitStatus(workspaceRef, visible);
  const running = useTransfers((transfers) => transfers[workspaceKey(workspaceRef)]);
  if (!isInProject)
    return (
      <Empty icon={GitBranch} title="Not in a project">
        Add a repository as a project to see its changes.
      </Empty>
    );
  if (!status || error) return <Pending {...{ online, error, reload }} />;
  return (
    <div className="column fill wrapping-banner">
      <BranchBar {...{ workspaceRef, status }} online={online && !running} />
      {running && (
        <div className="toolbar muted small" role="status">
          <Spinner />
          <span className="grow truncate">{running.label}</span>
          <IconButton icon={X} label="Cancel" onClick={running.cancel} />
        </div>
      )}
      {status.operation ? (
        <Operation {...{ workspaceRef, status, online }} />
      ) : (
        <CommitBox {...{ workspaceRef, status, online, visible }} />
      )}
      {status.files.length > 0 ? (
        <ChangeList {...{ workspaceRef, status, online }} />
      ) : (
        <Empty icon={CircleCheck} title="No changes">
          {status.ahead > 0 && `${countOf(status.ahead, "commit")} to push.`}
        </Empty>
      )}
      {status.omitted > 0 && <p className="pane-note">Not listed: {countOf(status.omitted, "more changed file")}.</p>}
      <OfflineNote online={online} />
    </div>
  );
}

function BranchBar({ workspaceRef, status: { branch, head, upstream, ahead, behind }, online }: Props) {
  const disabled = !online;
  const name = branch ?? `${head?.slice(0, 7)}, detached`;
  return (
    <div className="toolbar branch-bar">
      <Button
        variant="ghost"
        className="compact branch-name"
        icon={GitBranch}
        aria-label={`Branch ${name}`}
        title="Switch or create a branch"
        disabled={disabled}
        onClick={() => attempt(() => switchBranch(workspaceRef))}
      >
        <span className="truncate">{name}</span>
      </Button>
      <span className="grow" />
      {(["pull", "push"] as const).map((kind) => {
        const count = kind === "pull" ? behind : ahead;
        const verb = kind === "pull" ? "Pull" : "Push";
        return (
          <Button
            key={kind}
            variant="ghost"
            className="compact"
            icon={kind === "pull" ? ArrowDown : ArrowUp}
            aria-label={count > 0 ? `${verb} ${countOf(count, "commit")}` : verb}
            title={upstream ? `${verb}: ${upstream}` : verb}
            disabled={disabled || !branch || (kind === "pull" ? !upstream : !head)}
            onClick={() => attempt(() => transfer(workspaceRef, kind))}
          >
            {count > 0 && count}
          </Button>
        );
      })}
      <Menu
        align="end"
        items={[
          { label: "Review changes", run: () => openTab(workspaceRef, { kind: "changes", key: "" }) },
          { label: "History", run: () => openTab(workspaceRef, { kind: "history", key: "" }) },
          "separator",
          { label: "Fetch", disabled, run: () => transfer(workspaceRef, "fetch") },
          { label: "Pull and merge", disabled, run: () => transfer(workspaceRef, "pull", "merge") },
          { label: "Pull and rebase", disabled, run: () => transfer(workspaceRef, "pull", "rebase") },
          "separator",
          { label: "Delete a branch…", disabled, run: () => deleteBranch(workspaceRef) },
        ]}
      >
        <IconButton icon={Ellipsis} label="More Git actions" />
      </Menu>
    </div>
  );
}

function Operation({ workspaceRef, status: { operation, files }, online }: Props) {
  const conflicts = files.filter(({ conflict }) => conflict).length;
  const run = async (name: "git.continue" | "git.abort") =>
    setStatus(workspaceRef, await call(workspaceRef.host, name, { workspace: workspaceRef.workspaceId }));
  const abort = async () => {
    const description = "The branch goes back to where it was, and what you have resolved is lost.";
    if (await confirm({ title: `Abort the ${operation}?`, description, action: "Abort", danger: true }))
      await run("git.abort");
  };
  return (
    <Banner
      tone={conflicts ? "warning" : "accent"}
      icon={GitMerge}
      actions={
        <span className="row">
          <ActionButton variant="primary" disabled={!online || conflicts > 0} run={() => run("git.continue")}>
            Continue
          </ActionButton>
          <ActionButton disabled={!online} run={abort}>
            Abort
          </ActionButton>
        </span>
      }
    >
      {conflicts ? `The ${operation} has conflicts in ${countOf(conflicts, "file")}.` : `The ${operation} can go on.`}
    </Banner>
  );
}
