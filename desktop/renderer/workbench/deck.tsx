import { type ComponentType, type ReactNode, useState } from "react";
import { useShallow } from "zustand/react/shallow";
import { collectionOf, useAppState } from "../bridge/app-state.ts";
import { type Place, placeKey } from "./extension.ts";

/** How many workspaces keep their views, which makes going back to one instant. */
const KEPT_WORKSPACES = 8;

/** The shown workspace and those last shown, each as one lasting object, in an order that does not change. */
export function useRecentPlaces(shown: Place | undefined): readonly Place[] {
  const [recent, setRecent] = useState<readonly Place[]>([]);
  const isShown = (place: Place | undefined) => place && shown && placeKey(place) === placeKey(shown);
  if (shown && !isShown(recent[0])) {
    const first = recent.find(isShown) ?? { host: shown.host, workspaceId: shown.workspaceId };
    setRecent([first, ...recent.filter((place) => place !== first)].slice(0, KEPT_WORKSPACES));
  }
  return useAppState(
    useShallow((state) =>
      recent
        .filter(({ host, workspaceId }) => collectionOf(host, "workspaces", state).some(({ id }) => id === workspaceId))
        .sort((one, other) => placeKey(one).localeCompare(placeKey(other))),
    ),
  );
}

interface DeckProps {
  places: readonly Place[];
  shown: Place | undefined;
  View: ComponentType<{ place: Place; visible: boolean }>;
}

/** One view for each workspace, of which one shows. */
export function Deck({ places, shown, View }: DeckProps) {
  return places.map((place) => {
    const visible = shown !== undefined && placeKey(place) === placeKey(shown);
    return (
      <Layer key={placeKey(place)} visible={visible}>
        <View place={place} visible={visible} />
      </Layer>
    );
  });
}

/** Mounts its content when first visible. Hidden, the content keeps its size and scroll position and costs no layout. */
export function Layer({ visible, children }: { visible: boolean; children: ReactNode }) {
  const [seen, setSeen] = useState(visible);
  if (visible && !seen) setSeen(true);
  return (
    <div className="layer" data-covered={!visible} aria-hidden={!visible}>
      {seen && children}
    </div>
  );
}
