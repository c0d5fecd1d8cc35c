import "./sidebar.css";
import { Plus, Search, Settings } from "lucide-react";
import { type KeyboardEvent, memo } from "react";
import { useAppState } from "../bridge/app-state.ts";
import { PALETTE_KEYS, SETTINGS_KEYS, showPalette } from "../commands/registry.ts";
import { usePreferences } from "../settings/preferences.ts";
import { showSettings } from "../settings/show-settings.tsx";
import { IconButton } from "../ui/button.tsx";
import { IS_MAC, Keys } from "../ui/keys.tsx";
import { attempt } from "../ui/toast.tsx";
import { goTo } from "../workbench/navigation.ts";
import { HostSection } from "./host-section.tsx";

export const Sidebar = memo(function Sidebar() {
  const hosts = useAppState((state) => state.hosts);
  const connecting = usePreferences(({ route }) => route.page === "connect");
  return (
    <nav className="sidebar column fill" aria-label="Hosts and workspaces" onKeyDown={moveFocus}>
      <div className="sidebar-top">
        <button type="button" className="list-row" onClick={() => attempt(showPalette)}>
          <Search />
          <span className="grow truncate">Go to…</span>
          <Keys keys={IS_MAC ? "$mod+K" : PALETTE_KEYS} />
        </button>
      </div>
      <div className="sidebar-hosts grow scroll">
        {hosts.map((host) => (
          <HostSection key={host.id} host={host} />
        ))}
      </div>
      <div className="sidebar-bottom">
        <button type="button" className="list-row" aria-current={connecting} onClick={() => goTo({ page: "connect" })}>
          <Plus />
          <span className="truncate">Connect to a host</span>
        </button>
        <IconButton icon={Settings} label="Settings" keys={SETTINGS_KEYS} onClick={() => attempt(showSettings)} />
      </div>
    </nav>
  );
});

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const rows = [...event.currentTarget.querySelectorAll<HTMLElement>("button.list-row, .row-main")];
  const at = rows.findIndex((row) => row === event.target);
  if (by === undefined || at < 0) return;
  event.preventDefault();
  rows[at + by]?.focus();
}
