import type { ReactNode } from "react";
import { create } from "zustand";
import { Boundary } from "./states.tsx";

interface Overlay {
  readonly id: number;
  readonly content: ReactNode;
}

const useOverlays = create<readonly Overlay[]>(() => []);
let lastId = 0;

/** Shows a dialog or a picker until it calls `close`, and resolves with the value passed to `close`. */
export function showOverlay<Result = void>(
  render: (close: (result?: Result) => void) => ReactNode,
): Promise<Result | undefined> {
  const id = ++lastId;
  const opener = document.activeElement;
  return new Promise((resolve) => {
    const content = render((result) => {
      useOverlays.setState((overlays) => overlays.filter((overlay) => overlay.id !== id), true);
      // The caller may move the focus next, so resolve only after the overlay has unmounted and released it.
      setTimeout(() => {
        if (opener instanceof HTMLElement && document.activeElement === document.body)
          opener.focus({ preventScroll: true });
        resolve(result);
      });
    });
    useOverlays.setState((overlays) => [...overlays, { id, content }], true);
  });
}

export function Overlays() {
  return useOverlays().map(({ id, content }) => <Boundary key={id}>{content}</Boundary>);
}
