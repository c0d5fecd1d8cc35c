import { create } from "zustand";

/** By workspace: the path of the file whose tab came into view last. */
export const useShownFiles = create<Readonly<Record<string, string>>>(() => ({}));
