import { Cable, Globe } from "lucide-react";
import { lazy } from "../../ui/lazy.tsx";
import type { Extension } from "../../workbench/extension.ts";

export const ports: Extension = {
  panels: [{ id: "ports", title: "Ports", icon: Cable, View: lazy(() => import("./ports-panel.tsx")) }],
  tabKinds: {
    port: {
      View: lazy(() => import("./preview-tab.tsx")),
      useLabel: (_workspaceRef, { key }) => ({ title: `Port ${key}`, icon: Globe }),
    },
  },
  commands: [
    {
      id: "port.forward",
      title: "Forward a port…",
      icon: Cable,
      run: async ({ host }) => (await import("./forwards.ts")).askToForward(host),
    },
  ],
};
