import { ChevronDown, type LucideIcon, Shield, ShieldHalf, ShieldOff } from "lucide-react";
import type { Access, AgentDetails, AgentSession, Setting } from "#protocol/contract/agents.ts";
import { call } from "../../../bridge/remote.ts";
import { Button } from "../../../ui/button.tsx";
import { confirm } from "../../../ui/dialog.tsx";
import { Menu, type MenuEntry } from "../../../ui/menu.tsx";
import { hasProcess } from "../sessions.ts";

const LEVELS: Record<Access, { name: string; meaning: string; icon: LucideIcon }> = {
  ask: { name: "Ask first", meaning: "Ask about everything", icon: Shield },
  edits: { name: "Allow edits", meaning: "Allow edits in this workspace", icon: ShieldHalf },
  full: { name: "Full access", meaning: "Allow everything", icon: ShieldOff },
};
const COMPACT = new Intl.NumberFormat("en", { notation: "compact" });

interface ControlsProps {
  host: string;
  session: AgentSession;
  details: AgentDetails | undefined;
  disabled: boolean;
}

export function SessionControls({ host, session, details, disabled }: ControlsProps) {
  const { id: agent, access, workspaceId: workspace } = session;
  const confirmAccess = async (level: Access, who: string) =>
    level !== "full" ||
    confirm({
      title: "Give full access?",
      description: `${who} will run commands and change files on the host, as you, without asking.`,
      action: "Give full access",
      danger: true,
    });
  const setAccess = async (level: Access) =>
    level !== access &&
    (await confirmAccess(level, "This agent")) &&
    call(host, "agent.configure", { agent, access: level });
  const setPolicy = async () =>
    (await confirmAccess(access, "Every agent in this workspace")) &&
    call(host, "agent.policy.set", { workspace, access });
  const change = async ({ id }: Setting, value: string | boolean, needsFullAccess = false) => {
    const raisesAccess = needsFullAccess && access !== "full";
    if (raisesAccess && !(await confirmAccess("full", "In this mode the agent"))) return;
    await call(host, "agent.configure", {
      agent,
      settings: { [id]: value },
      access: raisesAccess ? "full" : undefined,
    });
  };
  const entriesOf = (setting: Setting): MenuEntry[] =>
    typeof setting.value === "boolean"
      ? [true, false].map((value) => ({
          label: value ? "On" : "Off",
          checked: value === setting.value,
          run: () => change(setting, value),
        }))
      : setting.choices.map(({ value, name, needsFullAccess }) => ({
          label: needsFullAccess && access !== "full" ? `${name} (needs full access)` : name,
          checked: value === setting.value,
          run: () => change(setting, value, needsFullAccess),
        }));
  const levels = (["ask", "edits", "full"] as const).map((level) => ({
    label: LEVELS[level].meaning,
    icon: LEVELS[level].icon,
    checked: level === access,
    run: () => setAccess(level),
  }));
  const usage = details?.usage;
  return (
    <div className="grow session-controls">
      <Menu items={[...levels, "separator", { label: "Use this level for the whole workspace", run: setPolicy }]}>
        <Button
          variant="ghost"
          className="compact"
          icon={LEVELS[access].icon}
          data-access={access}
          aria-label={`Access: ${LEVELS[access].name}`}
          disabled={disabled}
        >
          {LEVELS[access].name}
        </Button>
      </Menu>
      {details?.settings.map((setting) => (
        <Menu key={setting.id} items={() => entriesOf(setting)}>
          <Button
            variant="ghost"
            className="compact"
            title={setting.name}
            aria-label={`${setting.name}: ${valueName(setting)}`}
            disabled={disabled || !hasProcess(session)}
          >
            <span className="truncate">
              {typeof setting.value === "boolean" && `${setting.name}: `}
              {valueName(setting)}
            </span>
            <ChevronDown />
          </Button>
        </Menu>
      ))}
      {usage && (
        <span className="faint small usage" title="Tokens in the context, and the cost so far">
          {COMPACT.format(usage.used)} / {COMPACT.format(usage.size)}
          {usage.cost && ` · ${usage.cost.amount.toFixed(2)} ${usage.cost.currency}`}
        </span>
      )}
    </div>
  );
}

function valueName({ value, choices }: Setting): string {
  if (typeof value === "boolean") return value ? "On" : "Off";
  return choices.find((choice) => choice.value === value)?.name ?? value;
}
