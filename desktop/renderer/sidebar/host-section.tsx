import { Archive, ChevronDown, ChevronRight, FolderPlus, Plus } from "lucide-react";
import { memo, useState } from "react";
import type { HostView } from "#desktop/bridge/views.ts";
import type { Project, Workspace } from "#protocol/contract/workspaces.ts";
import { useAppState, useCollection } from "../bridge/app-state.ts";
import { hostMenu, openHost } from "../hosts/host-actions.ts";
import { connectionSummary, HostDot, hostIcon, hostName } from "../hosts/host-display.tsx";
import { addProject, newWorkspace, projectMenu, workspaceMenu } from "../projects/project-actions.tsx";
import { workspaceIcon } from "../projects/workspace-icon.ts";
import { setPreferences, usePreferences } from "../settings/preferences.ts";
import { IconButton } from "../ui/button.tsx";
import { Badge } from "../ui/states.tsx";
import { attempt } from "../ui/toast.tsx";
import { extensions } from "../workbench/extension.ts";
import { goTo, showWorkspace, useIsShown } from "../workbench/navigation.ts";
import { SidebarRow } from "./sidebar-row.tsx";

export const HostSection = memo(function HostSection({ host }: { host: HostView }) {
  const isLoaded = useAppState(({ collections }) => collections.has(host.id));
  // Until the host's workspaces have loaded, its page is shown instead of a workspace, so highlight the host's row.
  const current = usePreferences(
    ({ route }) => route.page !== "connect" && route.host === host.id && (route.page === "host" || !isLoaded),
  );
  const Icon = hostIcon(host.kind);
  const add = <IconButton icon={FolderPlus} label="Add a project" onClick={() => attempt(() => addProject(host.id))} />;
  return (
    <section className="host-section" aria-label={hostName(host.id)}>
      <SidebarRow
        icon={<Icon />}
        label={hostName(host.id)}
        current={current}
        onOpen={() => (host.phase === "disconnected" ? openHost(host.id) : goTo({ page: "host", host: host.id }))}
        menu={() => hostMenu(host)}
        actions={host.phase === "ready" && add}
      >
        <span className="host-state">
          {host.phase === "ready" && !host.isThisMachine && connectionSummary(host)}
          <HostDot host={host} />
        </span>
      </SidebarRow>
      {isLoaded && <Contents host={host.id} />}
    </section>
  );
});

const Contents = memo(function Contents({ host }: { host: string }) {
  const projects = useCollection(host, "projects");
  const byProject = Map.groupBy(useCollection(host, "workspaces"), ({ projectId }) => projectId);
  return (
    <>
      {byProject.get(null)?.map((workspace) => (
        <WorkspaceRow key={workspace.id} host={host} workspace={workspace} />
      ))}
      {projects.map((project) => (
        <ProjectSection key={project.id} host={host} project={project} workspaces={byProject.get(project.id) ?? []} />
      ))}
      {projects.length === 0 && <SidebarRow icon={<Plus />} label="Add a project" onOpen={() => addProject(host)} />}
    </>
  );
});

function ProjectSection({ host, project, workspaces }: { host: string; project: Project; workspaces: Workspace[] }) {
  const folded = usePreferences((preferences) => preferences.folded);
  const isFolded = folded.includes(project.id);
  const [showAll, setShowAll] = useState(false);
  const [active, inactive] = [workspaces.filter(isActive), workspaces.filter((workspace) => !isActive(workspace))];
  const create = () => newWorkspace(host, project);
  const row = (workspace: Workspace) => <WorkspaceRow key={workspace.id} host={host} workspace={workspace} />;
  return (
    <>
      <SidebarRow
        icon={isFolded ? <ChevronRight /> : <ChevronDown />}
        label={project.name}
        tooltip={project.rootPath}
        expanded={!isFolded}
        onOpen={() =>
          setPreferences({ folded: isFolded ? folded.filter((id) => id !== project.id) : [...folded, project.id] })
        }
        menu={() => projectMenu(host, project)}
        actions={<IconButton icon={Plus} label="New workspace" onClick={() => attempt(create)} />}
      >
        {isFolded && workspaces.map(({ id }) => <Badges key={id} host={host} workspaceId={id} />)}
      </SidebarRow>
      {!isFolded && (
        <div className="nested">
          {active.map(row)}
          {active.length === 0 && <SidebarRow icon={<Plus />} label="New workspace" onOpen={create} />}
          {inactive.length > 0 && (
            <SidebarRow
              icon={<Archive />}
              label={`${inactive.length} closed or archived`}
              expanded={showAll}
              onOpen={() => setShowAll(!showAll)}
            >
              {!showAll && inactive.map(({ id }) => <Badges key={id} host={host} workspaceId={id} />)}
            </SidebarRow>
          )}
          {showAll && inactive.map(row)}
        </div>
      )}
    </>
  );
}

const WorkspaceRow = memo(function WorkspaceRow({ host, workspace }: { host: string; workspace: Workspace }) {
  const workspaceRef = { host, workspaceId: workspace.id };
  const shown = useIsShown(workspaceRef);
  const Icon = workspaceIcon(workspace);
  return (
    <>
      <SidebarRow
        icon={<Icon />}
        label={workspace.name}
        tooltip={workspace.path}
        current={shown}
        onOpen={() => showWorkspace(workspaceRef)}
        menu={workspace.projectId === null ? undefined : () => workspaceMenu(host, workspace)}
      >
        {workspace.missing && <Badge tone="danger">missing</Badge>}
        {!isActive(workspace) && <Badge>{workspace.state}</Badge>}
        <Badges {...workspaceRef} />
      </SidebarRow>
      {shown && (
        <div className="nested">
          {extensions.map(
            ({ WorkspaceRows }, index) => WorkspaceRows && <WorkspaceRows key={index} workspaceRef={workspaceRef} />,
          )}
        </div>
      )}
    </>
  );
});

function Badges(workspaceRef: { host: string; workspaceId: string }) {
  return extensions.map(
    ({ WorkspaceBadge }, index) => WorkspaceBadge && <WorkspaceBadge key={index} workspaceRef={workspaceRef} />,
  );
}

function isActive({ state }: Workspace): boolean {
  return state === "active";
}
