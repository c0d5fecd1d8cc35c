import { type ComponentType, type ReactNode, useState } from "react";
import { useShallow } from "zustand/react/shallow";
import { collectionOf, useAppState } from "../bridge/app-state.ts";
import { type WorkspaceRef, workspaceKey } from "./extension.ts";

/** How many workspaces keep their views mounted, which makes going back to one instant. */
const KEPT_WORKSPACES = 8;

/**
 * The shown workspace and the most recently shown ones. Each keeps its object identity and the order is stable, so
 * switching neither re-renders nor moves their views.
 */
export function useRecentWorkspaces(shown: WorkspaceRef | undefined): readonly WorkspaceRef[] {
  const [recent, setRecent] = useState<readonly WorkspaceRef[]>([]);
  const isShown = (workspaceRef: WorkspaceRef | undefined) =>
    workspaceRef && shown && workspaceKey(workspaceRef) === workspaceKey(shown);
  if (shown && !isShown(recent[0])) {
    const first = recent.find(isShown) ?? { host: shown.host, workspaceId: shown.workspaceId };
    setRecent([first, ...recent.filter((workspaceRef) => workspaceRef !== first)].slice(0, KEPT_WORKSPACES));
  }
  return useAppState(
    useShallow((state) =>
      recent
        .filter(({ host, workspaceId }) => collectionOf(host, "workspaces", state).some(({ id }) => id === workspaceId))
        .sort((one, other) => workspaceKey(one).localeCompare(workspaceKey(other))),
    ),
  );
}

interface DeckProps {
  workspaceRefs: readonly WorkspaceRef[];
  shown: WorkspaceRef | undefined;
  View: ComponentType<{ workspaceRef: WorkspaceRef; visible: boolean }>;
}

/** Renders a view for each workspace, and hides all but the shown one. */
export function Deck({ workspaceRefs, shown, View }: DeckProps) {
  return workspaceRefs.map((workspaceRef) => {
    const visible = shown !== undefined && workspaceKey(workspaceRef) === workspaceKey(shown);
    return (
      <Layer key={workspaceKey(workspaceRef)} visible={visible}>
        <View workspaceRef={workspaceRef} visible={visible} />
      </Layer>
    );
  });
}

/**
 * Mounts its content when first visible. While hidden, the content keeps its size and scroll position, and the browser
 * skips its layout.
 */
export function Layer({ visible, children }: { visible: boolean; children: ReactNode }) {
  const [seen, setSeen] = useState(visible);
  if (visible && !seen) setSeen(true);
  return (
    <div className="layer" data-covered={!visible} aria-hidden={!visible}>
      {seen && children}
    </div>
  );
}
