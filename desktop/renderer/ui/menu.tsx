import { Check, type LucideIcon } from "lucide-react";
import { ContextMenu as Context, DropdownMenu as Dropdown } from "radix-ui";
import { type ReactElement, useRef } from "react";
import { Keys } from "./keys.tsx";
import { attempt } from "./toast.tsx";

export interface MenuAction {
  readonly label: string;
  readonly icon?: LucideIcon;
  readonly keys?: string;
  readonly danger?: boolean;
  readonly disabled?: boolean;
  readonly checked?: boolean;
  /** What it throws is reported. */
  readonly run: () => unknown;
}

/** What is false or undefined is left out. */
export type MenuEntry = MenuAction | "separator" | false | undefined;

interface MenuProps {
  /** A function is called only when the menu opens. */
  items: readonly MenuEntry[] | (() => readonly MenuEntry[]);
  children: ReactElement;
}

/** Opens from the button inside it. */
export function Menu({ items, children, align = "start" }: MenuProps & { align?: "start" | "end" }) {
  const { choose, onCloseAutoFocus } = useChoice();
  return (
    <Dropdown.Root modal={false}>
      <Dropdown.Trigger asChild>{children}</Dropdown.Trigger>
      <Dropdown.Portal>
        <Dropdown.Content className="menu" align={align} sideOffset={4} collisionPadding={8} {...{ onCloseAutoFocus }}>
          <Entries parts={Dropdown} items={items} choose={choose} />
        </Dropdown.Content>
      </Dropdown.Portal>
    </Dropdown.Root>
  );
}

/** Opens on a right click, or the menu key, within the element inside it. */
export function ContextMenu({ items, children }: MenuProps) {
  const { choose, onCloseAutoFocus } = useChoice();
  return (
    <Context.Root modal={false}>
      <Context.Trigger asChild>{children}</Context.Trigger>
      <Context.Portal>
        <Context.Content className="menu" collisionPadding={8} {...{ onCloseAutoFocus }}>
          <Entries parts={Context} items={items} choose={choose} />
        </Context.Content>
      </Context.Portal>
    </Context.Root>
  );
}

/** An action runs once the menu has given the focus back, so that what it opens can keep it. */
function useChoice() {
  const chosen = useRef<MenuAction>(undefined);
  return {
    choose(action: MenuAction) {
      chosen.current = action;
    },
    onCloseAutoFocus() {
      const action = chosen.current;
      chosen.current = undefined;
      if (action) queueMicrotask(() => attempt(action.run));
    },
  };
}

interface EntriesProps extends Pick<MenuProps, "items"> {
  parts: typeof Dropdown | typeof Context;
  choose: (action: MenuAction) => void;
}

function Entries({ parts: { Item, Separator }, items, choose }: EntriesProps) {
  return (typeof items === "function" ? items() : items).map((entry, index) => {
    if (!entry) return null;
    if (entry === "separator") return <Separator key={index} className="menu-separator" />;
    const Icon = entry.icon;
    return (
      <Item
        key={index}
        className="menu-item"
        data-danger={entry.danger}
        disabled={entry.disabled}
        onSelect={() => choose(entry)}
        {...(entry.checked === undefined ? {} : { role: "menuitemradio", "aria-checked": entry.checked })}
      >
        {Icon && <Icon />}
        <span className="grow truncate">{entry.label}</span>
        {entry.keys && <Keys keys={entry.keys} />}
        {entry.checked && <Check />}
      </Item>
    );
  });
}
