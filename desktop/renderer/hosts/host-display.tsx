import { AppWindow, Laptop, type LucideIcon, Server } from "lucide-react";
import type { HostKind, HostView } from "#desktop/bridge/views.ts";
import { Dot, type Tone } from "../ui/states.tsx";

const ICONS: Readonly<Record<HostKind, LucideIcon>> = { wsl: AppWindow, local: Laptop };

export function hostIcon(kind: HostKind): LucideIcon {
  return ICONS[kind] ?? Server;
}

export const PHASES: Readonly<Record<HostView["phase"], { label: string; tone: Tone }>> = {
  disconnected: { label: "Disconnected", tone: "neutral" },
  connecting: { label: "Connecting", tone: "accent" },
  ready: { label: "Connected", tone: "success" },
  reconnecting: { label: "Reconnecting", tone: "warning" },
  failed: { label: "Failed", tone: "danger" },
};

export function hostName(id: string): string {
  return id === "local" ? "This computer" : id;
}

/** Returns the latency if the host is connected, and otherwise the name of its connection state. */
export function connectionSummary({ phase, isThisMachine, latencyMs }: HostView): string {
  if (phase !== "ready") return PHASES[phase].label;
  return latencyMs === undefined || isThisMachine ? "" : `${latencyMs || "<1"} ms`;
}

export function HostDot({ host: { phase } }: { host: HostView }) {
  return <Dot {...PHASES[phase]} pulse={phase === "connecting" || phase === "reconnecting"} />;
}
