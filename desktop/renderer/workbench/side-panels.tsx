import { Tabs } from "radix-ui";
import { memo } from "react";
import { usePreferences } from "../settings/preferences.ts";
import { Boundary } from "../ui/states.tsx";
import { Deck, Layer } from "./deck.tsx";
import { extensions, type SidePanel, type WorkspaceRef } from "./extension.ts";
import { showPanel } from "./navigation.ts";

export function SidePanels({ workspaceRefs, shown }: { workspaceRefs: readonly WorkspaceRef[]; shown: WorkspaceRef }) {
  const { panels, current } = usePanels();
  return (
    <Tabs.Root asChild value={current?.id} onValueChange={showPanel}>
      <aside className="column fill" aria-label="Panel">
        <Tabs.List className="panel-tabs" aria-label="Panels">
          {panels.map(({ id, title, icon: Icon }) => (
            <Tabs.Trigger key={id} value={id} title={title}>
              <Icon />
              <span>{title}</span>
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        <Tabs.Content value={current?.id ?? ""} className="stack grow" tabIndex={-1}>
          <Deck workspaceRefs={workspaceRefs} shown={shown} View={WorkspacePanels} />
        </Tabs.Content>
      </aside>
    </Tabs.Root>
  );
}

const WorkspacePanels = memo(function WorkspacePanels({
  workspaceRef,
  visible,
}: {
  workspaceRef: WorkspaceRef;
  visible: boolean;
}) {
  const { panels, current } = usePanels();
  return panels.map(({ id, View }) => (
    <Layer key={id} visible={visible && id === current?.id}>
      <Boundary>
        <View workspaceRef={workspaceRef} visible={visible && id === current?.id} />
      </Boundary>
    </Layer>
  ));
});

function usePanels(): { panels: SidePanel[]; current: SidePanel | undefined } {
  const chosen = usePreferences(({ panel }) => panel);
  const panels = extensions.flatMap((extension) => extension.panels ?? []);
  return { panels, current: panels.find(({ id }) => id === chosen) ?? panels[0] };
}
