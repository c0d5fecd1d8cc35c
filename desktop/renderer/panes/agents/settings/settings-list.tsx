import "./agent-settings.css";
import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { useOnline } from "../../../bridge/app-state.ts";
import { hostName } from "../../../hosts/host-display.tsx";
import { Button } from "../../../ui/button.tsx";
import { Offline } from "../../../ui/states.tsx";
import { attempt } from "../../../ui/toast.tsx";

interface SettingsListProps {
  host: string;
  title: string;
  description: string;
  addLabel: string;
  onAdd: () => unknown;
  children: ReactNode;
}

export function SettingsList({ host, title, description, addLabel, onAdd, children }: SettingsListProps) {
  if (!useOnline(host)) return <Offline />;
  return (
    <div className="settings-list">
      <div className="row">
        <div className="grow">
          <h3>
            {title} on {hostName(host)}
          </h3>
          <p className="setting-description">{description}</p>
        </div>
        <Button icon={Plus} onClick={() => attempt(onAdd)}>
          {addLabel}
        </Button>
      </div>
      <div className="card">{children}</div>
    </div>
  );
}
