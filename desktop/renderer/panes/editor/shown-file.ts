import { create } from "zustand";

/** The path of the most recently shown file tab, keyed by `workspaceKey`. */
export const useShownFiles = create<Readonly<Record<string, string>>>(() => ({}));
