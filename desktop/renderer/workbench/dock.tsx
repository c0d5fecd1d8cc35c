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
import { splitTab, tabStarters } from "../commands/registry.ts";
import { IconButton } from "../ui/button.tsx";
import { Menu } from "../ui/menu.tsx";
import { Pending } from "../ui/states.tsx";
import { attempt } from "../ui/toast.tsx";
import { EmptyWorkspace } from "./empty-workspace.tsx";
import { type Tab, type WorkspaceRef, workspaceKey } from "./extension.ts";
import { panelHasKeyboard } from "./shown-panel.ts";
import { TabContent } from "./tab-content.tsx";
import { TabHandle } from "./tab-handle.tsx";
import { activeTab, closeTab, focusTab, openTabs, registerDock, tabId } from "./tabs.ts";

const NO_TABS: WorkspaceModelInput<Tab> = { version: 1, root: { type: "tabset", tabs: [] } };
const renderSeparator = () => <Separator aria-label="Size of the split" />;

/** A workspace's tabs and splits, as they were last left. */
export const Dock = memo(function Dock({ workspaceRef, visible }: { workspaceRef: WorkspaceRef; visible: boolean }) {
  const [layout, setLayout] = useState<WorkspaceModelInput<Tab>>();
  const input = layout ? undefined : { workspace: workspaceRef.workspaceId };
  const { data, error, reload } = useRemoteQuery(workspaceRef.host, "layout.read", input);
  const online = useOnline(workspaceRef.host);
  // The copy on this computer brings unsaved text back after a reload, even with the host away.
  const loadCopy = async () => (await stored<string>(copyKey(workspaceRef))) ?? null;
  const copy = useLocalQuery(online || layout ? undefined : [copyKey(workspaceRef)], loadCopy).data;
  if (!layout && (data || copy)) setLayout(parseLayout(data ? data.layout : copy));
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
    // The layout may arrive after the side panel has, and the user has begun to type there.
    if (tab && !panelHasKeyboard()) focusTab(workspaceRef, tab);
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
        followDraggedTab(workspaceRef);
      }}
      onBeforeModelChange={({ reason, removedTabs }) => {
        if (reason !== "close") return true;
        for (const { data } of removedTabs) attempt(() => closeTab(workspaceRef, data));
        return false;
      }}
    />
  );
}

/** Called before the change is drawn, while the tab is still marked as dragged. */
function followDraggedTab(workspaceRef: WorkspaceRef): void {
  const id = document.querySelector<HTMLElement>("[data-tab-dragging]")?.dataset.tabId;
  const tab = openTabs(workspaceRef).find((open) => tabId(open) === id);
  if (tab) requestAnimationFrame(() => focusTab(workspaceRef, tab));
}

function Toolbar({ workspaceRef }: { workspaceRef: WorkspaceRef }) {
  return (
    <>
      <Menu align="end" items={() => tabStarters(workspaceRef)}>
        <IconButton icon={Plus} label="New tab" />
      </Menu>
      <IconButton icon={Columns2} label="Split right" onClick={() => attempt(() => splitTab(workspaceRef, "right"))} />
    </>
  );
}

/** Writes each change to the host. One that could not be written is tried again when the host is back. */
function useLayoutSaver({ host, workspaceId }: WorkspaceRef): (model: WorkspaceModel<Tab>) => void {
  const unsaved = useRef<WorkspaceModel<Tab>>(undefined);
  const save = useCallback(
    (model: WorkspaceModel<Tab>) => {
      const layout = JSON.stringify(model);
      unsaved.current = model;
      attempt(() => store(copyKey({ host, workspaceId }), layout));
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

function copyKey(workspaceRef: WorkspaceRef): string {
  return `layout ${workspaceKey(workspaceRef)}`;
}

/** Any client may have written it, so what cannot be read is dropped. */
function parseLayout(text: string | null | undefined): WorkspaceModelInput<Tab> {
  const mapTab = (node: TabNode<Tab>) =>
    typeof node.data?.kind === "string" && typeof node.data.key === "string" ? node : null;
  try {
    return (text ? normalizeWorkspaceModel<Tab>(JSON.parse(text), { mapTab }) : null) ?? NO_TABS;
  } catch {
    return NO_TABS;
  }
}
