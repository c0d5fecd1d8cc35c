import type { Extension } from "../workbench/extension.ts";

export const panes: readonly Extension[] = [];
