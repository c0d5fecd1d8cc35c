import { Ellipsis } from "lucide-react";
import { type ReactNode, useState } from "react";
import { IconButton } from "../ui/button.tsx";
import { ContextMenu, Menu, type MenuEntry } from "../ui/menu.tsx";
import { attempt } from "../ui/toast.tsx";

export interface SidebarRowProps {
  /** A rendered icon, such as `<Bot />`. */
  icon: ReactNode;
  label: string;
  tooltip?: string;
  current?: boolean;
  /** Undefined for a row that cannot be expanded. */
  expanded?: boolean;
  onOpen: () => unknown;
  /** Opens on a right click, or from a button that appears on hover. */
  menu?: () => readonly MenuEntry[];
  /** Extra buttons that appear on hover. */
  actions?: ReactNode;
  /** Badges, at the end of the row. */
  children?: ReactNode;
}

export function SidebarRow(props: SidebarRowProps) {
  const { icon, label, tooltip, current, expanded, onOpen, menu, actions, children } = props;
  // The hover buttons cost more to render than the rest of the row, so they are rendered only after the first hover or
  // focus.
  const [hasButtons, setHasButtons] = useState(false);
  const renderButtons = () => setHasButtons(true);
  const row = (
    <div className="list-row sidebar-row" data-current={current} onPointerEnter={renderButtons} onFocus={renderButtons}>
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
      {menu && hasButtons && (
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
  // Wait a frame, because scrolling now would force a layout in the middle of React's DOM update.
  if (row) requestAnimationFrame(() => row.scrollIntoView({ block: "nearest" }));
}
