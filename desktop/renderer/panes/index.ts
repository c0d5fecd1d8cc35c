import type { Extension } from "../workbench/extension.ts";
import { agents } from "./agents/index.tsx";
import { editor } from "./editor/index.tsx";
import { files } from "./files/index.tsx";
import { git } from "./git/index.tsx";
import { ports } from "./ports/index.tsx";

export const panes: Extension[] = [agents, files, git, editor, ports];
