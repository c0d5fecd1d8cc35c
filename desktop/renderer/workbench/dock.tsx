import { Columns2, Plus } from "lucide-react";
import { memo, useCallback, useEffect, useMemo, useRef, useState } from "react";
import {
  normalizeWorkspaceModel,
  Separator,
  type TabNode,
  type TabRenderProps,
  useWorkspaceCallbackRef,
  Workspace,
  type WorkspaceModel,
  type WorkspaceModelInput,
} from "react-resizable-panels";
import { useEpoch, useOnline } from "../bridge/app-state.ts";
import { useLocalQuery, useRemoteQuery } from "../bridge/queries.ts";
import { call } from "../bridge/remote.ts";
import { store, stored } from "../bridge/storage.ts";
import { newTabActions, splitTab } from "../commands/registry.ts";
import { IconButton } from "../ui/button.tsx";
import { Menu } from "../ui/menu.tsx";
import { Pending } from "../ui/states.tsx";
import { attempt } from "../ui/toast.tsx";
import { EmptyWorkspace } from "./empty-workspace.tsx";
import { type Tab, type WorkspaceRef, workspaceKey } from "./extension.ts";
import { panelHasFocus } from "./shown-panel.ts";
import { TabContent } from "./tab-content.tsx";
import { TabHandle } from "./tab-handle.tsx";
import { activeTab, closeTab, focusTab, openTabs, registerDock, tabId } from "./tabs.ts";

const NO_TABS: WorkspaceModelInput<Tab> = { version: 1, root: { type: "tabset", tabs: [] } };
const renderSeparator = () => <Separator aria-label="Size of the split" />;

/** A workspace's tabs and splits, restored from its saved layout. */
export const Dock = memo(function Dock({ workspaceRef, visible }: { workspaceRef: WorkspaceRef; visible: boolean }) {
  const [layout, setLayout] = useState<WorkspaceModelInput<Tab>>();
  const input = layout ? undefined : { workspace: workspaceRef.workspaceId };
  const { data, error, reload } = useRemoteQuery(workspaceRef.host, "layout.read", input);
  const online = useOnline(workspaceRef.host);
  // While the host is offline, use the layout's local copy, so that tabs with unsaved text come back after a reload.
  const loadLocalLayout = async () => (await stored<string>(localLayoutKey(workspaceRef))) ?? null;
  const localLayout = useLocalQuery(
    online || layout ? undefined : [localLayoutKey(workspaceRef)],
    loadLocalLayout,
  ).data;
  if (!layout && (data || localLayout)) setLayout(parseLayout(data ? data.layout : localLayout));
  return layout ? <Splits {...{ workspaceRef, visible, layout }} /> : <Pending {...{ online, error, reload }} />;
});

function Splits({
  workspaceRef,
  visible,
  layout,
}: {
  workspaceRef: WorkspaceRef;
  visible: boolean;
  layout: WorkspaceModelInput<Tab>;
}) {
  const [dock, setDock] = useWorkspaceCallbackRef<Tab>();
  useEffect(() => (dock ? registerDock(workspaceRef, dock) : undefined), [workspaceRef, dock]);
  useEffect(() => {
    const tab = dock && visible ? activeTab(workspaceRef) : undefined;
    // The layout may load after the side panel. Do not take the focus if the user is already typing there.
    if (tab && !panelHasFocus()) focusTab(workspaceRef, tab);
  }, [workspaceRef, dock, visible]);
  const save = useLayoutSaver(workspaceRef);
  const renderers = useMemo(
    () => ({
      renderTab: ({ data }: TabNode<Tab>, props: TabRenderProps) => (
        <TabHandle workspaceRef={workspaceRef} tab={data} props={props} />
      ),
      renderTabContent: ({ data }: TabNode<Tab>) => <TabContent workspaceRef={workspaceRef} tab={data} />,
      renderDragPreview: ({ data }: TabNode<Tab>) => <TabHandle workspaceRef={workspaceRef} tab={data} />,
      renderTabsetDragPreview: () => <div className="tab">Move these tabs</div>,
      renderTabsetToolbar: () => <Toolbar workspaceRef={workspaceRef} />,
      renderEmptyTabset: () => <EmptyWorkspace workspaceRef={workspaceRef} />,
    }),
    [workspaceRef],
  );
  return (
    <Workspace<Tab>
      className="dock"
      defaultModel={layout}
      workspaceRef={setDock}
      lazyTabContent
      tabRemovalSelectionBehavior="recent"
      tabsetMinWidth="120px"
      tabsetMinHeight="60px"
      renderSeparator={renderSeparator}
      {...renderers}
      onModelChanged={(model) => {
        save(model);
        focusDraggedTab(workspaceRef);
      }}
      onBeforeModelChange={({ reason, removedTabs }) => {
        if (reason !== "close") return true;
        for (const { data } of removedTabs) attempt(() => closeTab(workspaceRef, data));
        return false;
      }}
    />
  );
}

/**
 * Focuses the tab that was just dropped. Call it before the change renders, while the tab is still marked as dragged.
 */
function focusDraggedTab(workspaceRef: WorkspaceRef): void {
  const id = document.querySelector<HTMLElement>("[data-tab-dragging]")?.dataset.tabId;
  const tab = openTabs(workspaceRef).find((open) => tabId(open) === id);
  if (tab) requestAnimationFrame(() => focusTab(workspaceRef, tab));
}

function Toolbar({ workspaceRef }: { workspaceRef: WorkspaceRef }) {
  return (
    <>
      <Menu align="end" items={() => newTabActions(workspaceRef)}>
        <IconButton icon={Plus} label="New tab" />
      </Menu>
      <IconButton icon={Columns2} label="Split right" onClick={() => attempt(() => splitTab(workspaceRef, "right"))} />
    </>
  );
}

/**
 * Saves each layout change to the host and to a local copy. A failed write to the host is retried after a reconnect.
 */
function useLayoutSaver({ host, workspaceId }: WorkspaceRef): (model: WorkspaceModel<Tab>) => void {
  const unsaved = useRef<WorkspaceModel<Tab>>(undefined);
  const save = useCallback(
    (model: WorkspaceModel<Tab>) => {
      const layout = JSON.stringify(model);
      unsaved.current = model;
      attempt(() => store(localLayoutKey({ host, workspaceId }), layout));
      call(host, "layout.write", { workspace: workspaceId, layout }).then(
        () => {
          if (unsaved.current === model) unsaved.current = undefined;
        },
        () => {},
      );
    },
    [host, workspaceId],
  );
  const epoch = useEpoch(host);
  useEffect(() => {
    if (epoch !== undefined && unsaved.current) save(unsaved.current);
  }, [epoch, save]);
  return save;
}

function localLayoutKey(workspaceRef: WorkspaceRef): string {
  return `layout ${workspaceKey(workspaceRef)}`;
}

/** Any client may have written the layout, so invalid tabs are dropped and an unreadable layout counts as empty. */
function parseLayout(text: string | null | undefined): WorkspaceModelInput<Tab> {
  const mapTab = (node: TabNode<Tab>) =>
    typeof node.data?.kind === "string" && typeof node.data.key === "string" ? node : null;
  try {
    return (text ? normalizeWorkspaceModel<Tab>(JSON.parse(text), { mapTab }) : null) ?? NO_TABS;
  } catch {
    return NO_TABS;
  }
}
