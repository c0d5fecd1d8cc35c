import "./workbench/workbench.css";
import { Tooltip } from "radix-ui";
import { Group, Panel, Separator, usePanelRef } from "react-resizable-panels";
import { useShallow } from "zustand/react/shallow";
import { collectionOf, useAppState } from "./bridge/app-state.ts";
import { ConnectPage } from "./hosts/connect-page.tsx";
import { Questions } from "./hosts/questions.tsx";
import { setPreferences, usePreferences } from "./settings/preferences.ts";
import { Sidebar } from "./sidebar/sidebar.tsx";
import { lazy } from "./ui/lazy.tsx";
import { Overlays } from "./ui/overlays.tsx";
import { Boundary } from "./ui/states.tsx";
import { Toasts } from "./ui/toast.tsx";
import { Deck, useRecentWorkspaces } from "./workbench/deck.tsx";
import { Dock } from "./workbench/dock.tsx";
import { extensions } from "./workbench/extension.ts";
import { shownWorkspace } from "./workbench/navigation.ts";
import { SidePanels } from "./workbench/side-panels.tsx";
import { StatusBar } from "./workbench/status-bar.tsx";
import { WorkspaceBanner } from "./workbench/workspace-banner.tsx";

const HostPage = lazy(() => import("./hosts/host-page.tsx"));
const SIDE_PANEL_PROPS = { minSize: 190, groupResizeBehavior: "preserve-pixel-size" } as const;

export function App() {
  const { route, sidebarOpen, sidebarWidth, panelOpen, panelWidth } = usePreferences();
  const requestedWorkspace = shownWorkspace(route);
  const exists = useAppState(
    (state) =>
      requestedWorkspace &&
      collectionOf(requestedWorkspace.host, "workspaces", state).some(
        ({ id }) => id === requestedWorkspace.workspaceId,
      ),
  );
  const workspaceRef = exists ? requestedWorkspace : undefined;
  const recent = useRecentWorkspaces(workspaceRef);
  const host = useAppState(({ hosts }) => hosts.find(({ id }) => route.page !== "connect" && id === route.host)?.id);
  const sidebar = usePanelRef();
  const panel = usePanelRef();
  const saveWidths = () =>
    setPreferences({
      sidebarWidth: sidebar.current?.getSize().inPixels ?? sidebarWidth,
      panelWidth: panel.current?.getSize().inPixels ?? panelWidth,
    });
  return (
    <Tooltip.Provider delayDuration={500} disableHoverableContent>
      <div className="column fill">
        <Group className="grow" onLayoutChanged={(_, { isUserInteraction }) => isUserInteraction && saveWidths()}>
          {sidebarOpen && (
            <>
              <Panel id="sidebar" panelRef={sidebar} defaultSize={sidebarWidth} {...SIDE_PANEL_PROPS}>
                <Sidebar />
              </Panel>
              <Separator aria-label="Width of the sidebar" />
            </>
          )}
          <Panel id="middle" minSize="52%">
            <main className="middle column fill">
              {workspaceRef && <WorkspaceBanner workspaceRef={workspaceRef} />}
              <div className="stack grow">
                <Deck workspaceRefs={recent} shown={workspaceRef} View={Dock} />
                {!workspaceRef && (
                  <Boundary>
                    {host ? (
                      <HostPage key={host} host={host} requestedWorkspace={requestedWorkspace} />
                    ) : (
                      <ConnectPage />
                    )}
                  </Boundary>
                )}
              </div>
            </main>
          </Panel>
          {workspaceRef && panelOpen && (
            <>
              <Separator aria-label="Width of the panel" />
              <Panel id="panel" panelRef={panel} defaultSize={panelWidth} {...SIDE_PANEL_PROPS}>
                <SidePanels workspaceRefs={recent} shown={workspaceRef} />
              </Panel>
            </>
          )}
        </Group>
        <StatusBar host={host} workspaceRef={workspaceRef} />
      </div>
      <HostWatchers />
      <Overlays />
      <Questions />
      <Toasts />
    </Tooltip.Provider>
  );
}

function HostWatchers() {
  const hosts = useAppState(useShallow((state) => [...state.collections.keys()]));
  return hosts.flatMap((host) =>
    extensions.map(({ HostWatcher }, index) => HostWatcher && <HostWatcher key={`${index} ${host}`} host={host} />),
  );
}
