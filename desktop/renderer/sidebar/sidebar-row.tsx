import { Ellipsis } from "lucide-react";
import { type ReactNode, useState } from "react";
import { IconButton } from "../ui/button.tsx";
import { ContextMenu, Menu, type MenuEntry } from "../ui/menu.tsx";
import { attempt } from "../ui/toast.tsx";

export interface SidebarRowProps {
  /** An icon's element. */
  icon: ReactNode;
  label: string;
  tooltip?: string;
  current?: boolean;
  /** Set on a row that folds. */
  expanded?: boolean;
  onOpen: () => unknown;
  /** Opens on a right click, and from a button that shows under the pointer. */
  menu?: () => readonly MenuEntry[];
  /** More buttons that show under the pointer. */
  actions?: ReactNode;
  /** Badges, at the end of the row. */
  children?: ReactNode;
}

export function SidebarRow(props: SidebarRowProps) {
  const { icon, label, tooltip, current, expanded, onOpen, menu, actions, children } = props;
  // The buttons cost more to make than the rest of the row, and most rows never show them.
  const [wasNear, setWasNear] = useState(false);
  const near = () => setWasNear(true);
  const row = (
    <div className="list-row sidebar-row" data-current={current} onPointerEnter={near} onFocus={near}>
      <button
        ref={current ? reveal : undefined}
        type="button"
        className="row-main"
        title={tooltip}
        aria-current={current}
        aria-expanded={expanded}
        onClick={() => attempt(onOpen)}
      >
        {icon}
        <span className="truncate">{label}</span>
      </button>
      {children}
      {menu && wasNear && (
        <span className="on-hover">
          {actions}
          <Menu items={menu}>
            <IconButton icon={Ellipsis} label={`Actions for ${label}`} />
          </Menu>
        </span>
      )}
    </div>
  );
  return menu ? <ContextMenu items={menu}>{row}</ContextMenu> : row;
}

function reveal(row: HTMLElement | null): void {
  // Asking at once would lay the page out in the middle of its change.
  if (row) requestAnimationFrame(() => row.scrollIntoView({ block: "nearest" }));
}
