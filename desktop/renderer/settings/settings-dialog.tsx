import "./settings.css";
import { SlidersHorizontal, X } from "lucide-react";
import { Tabs } from "radix-ui";
import { useState } from "react";
import { Button, IconButton } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Segmented, Select } from "../ui/form.tsx";
import { Setting } from "../ui/setting.tsx";
import { Boundary } from "../ui/states.tsx";
import { extensions } from "../workbench/extension.ts";
import { setPreferences, usePreferences } from "./preferences.ts";

const CODE_SIZES = [11, 12, 13, 14, 15, 16, 18, 20];

export default function SettingsDialog({ page = "general", close }: { page?: string; close: () => void }) {
  const route = usePreferences((preferences) => preferences.route);
  const host = route.page === "connect" ? "local" : route.host;
  const pages = [
    { id: "general", title: "General", icon: SlidersHorizontal, View: General },
    ...extensions.flatMap(({ settings = [] }) => settings),
  ];
  return (
    <Dialog title="Settings" className="settings" onClose={() => close()}>
      <Tabs.Root className="settings-pages" orientation="vertical" defaultValue={page}>
        <Tabs.List aria-label="Pages">
          {pages.map(({ id, title, icon: Icon }) => (
            <Tabs.Trigger key={id} value={id} className="list-row">
              <Icon />
              {title}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        {pages.map(({ id, View }) => (
          <Tabs.Content key={id} value={id}>
            <Boundary>
              <View host={host} />
            </Boundary>
          </Tabs.Content>
        ))}
      </Tabs.Root>
      <IconButton icon={X} label="Close" className="settings-close" onClick={() => close()} />
    </Dialog>
  );
}

function General() {
  const { theme, codeSize, screenReader } = usePreferences();
  const [permission, setPermission] = useState(Notification.permission);
  return (
    <div className="card">
      <Setting title="Theme">
        <Segmented
          label="Theme"
          value={theme}
          options={{ system: "System", light: "Light", dark: "Dark" }}
          onChange={(chosen) => setPreferences({ theme: chosen })}
        />
      </Setting>
      <Setting title="Text size" description="In terminals and editors.">
        <Select
          aria-label="Text size"
          value={codeSize}
          onChange={(event) => setPreferences({ codeSize: Number(event.target.value) })}
        >
          {CODE_SIZES.map((size) => (
            <option key={size} value={size}>
              {size} px
            </option>
          ))}
        </Select>
      </Setting>
      <Setting title="Screen reader" description="Makes terminals readable by one. Heavy output gets slower.">
        <Segmented
          label="Screen reader"
          value={screenReader ? "on" : "off"}
          options={{ off: "Off", on: "On" }}
          onChange={(chosen) => setPreferences({ screenReader: chosen === "on" })}
        />
      </Setting>
      <Setting title="Notifications" description="When something waits for you and the window is in the background.">
        {permission === "default" ? (
          <Button onClick={() => void Notification.requestPermission().then(setPermission)}>Allow</Button>
        ) : (
          <span className="muted">{permission === "granted" ? "On" : "Blocked by the browser"}</span>
        )}
      </Setting>
    </div>
  );
}
