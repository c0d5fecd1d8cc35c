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
  /** If it throws, the error is shown as a toast. */
  readonly run: () => unknown;
}

/** Entries that are false or undefined are skipped. */
export type MenuEntry = MenuAction | "separator" | false | undefined;

interface MenuProps {
  /** If this is a function, it is called only when the menu opens. */
  items: readonly MenuEntry[] | (() => readonly MenuEntry[]);
  children: ReactElement;
}

/** A dropdown menu. Its child is the button that opens it. */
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

/** A menu that opens on a right click or the menu key anywhere in its child. */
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

/**
 * Runs the chosen action only after the menu has restored the focus, so that whatever the action opens can keep the
 * focus.
 */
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
