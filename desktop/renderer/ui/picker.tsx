import { Command } from "cmdk";
import type { LucideIcon } from "lucide-react";
import { Dialog } from "radix-ui";
import { type ReactNode, useState } from "react";
import { Keys } from "./keys.tsx";

export interface PickerItem {
  readonly id: string;
  readonly label: string;
  readonly detail?: string;
  readonly icon?: LucideIcon;
  readonly keys?: string;
  readonly group?: string;
}

export interface PickerProps<Item extends PickerItem> {
  label: string;
  placeholder: string;
  items: readonly Item[];
  /** If `query` and `onQuery` are set, the caller filters the items. Otherwise the picker filters `items` itself. */
  query?: string;
  onQuery?: (query: string) => void;
  /** Shown when there are no items. */
  empty?: ReactNode;
  footer?: ReactNode;
  close: (picked?: Item) => void;
}

/** A search box over a list of up to a few hundred items. Show it with `showOverlay`. */
export function Picker<Item extends PickerItem>(props: PickerProps<Item>) {
  const { label, placeholder, items, query, onQuery, empty = "Nothing matches.", footer, close } = props;
  const groups = Map.groupBy(items, (item) => item.group);
  // cmdk selects the first item when the query changes, but not when the items arrive later, so control the selection
  // here.
  const list = items.map(({ id }) => id).join("\n");
  const [chosen, setChosen] = useState<{ list: string; id: string }>();
  const selection = onQuery && {
    value: chosen?.list === list ? chosen.id : (items[0]?.id ?? ""),
    onValueChange: (id: string) => id && setChosen({ list, id }),
  };
  return (
    <Dialog.Root open onOpenChange={() => close()}>
      <Dialog.Portal>
        <Dialog.Overlay className="scrim light" />
        <Dialog.Content className="picker" aria-describedby={undefined}>
          <Dialog.Title hidden>{label}</Dialog.Title>
          <Command label={label} shouldFilter={!onQuery} filter={matchWords} loop {...selection}>
            <Command.Input placeholder={placeholder} value={query} onValueChange={onQuery} />
            <Command.List label={label}>
              {[...groups].map(([heading, members]) => (
                <Command.Group key={heading ?? ""} heading={heading}>
                  {members.map((item) => (
                    <Row key={item.id} item={item} onSelect={() => close(item)} />
                  ))}
                </Command.Group>
              ))}
            </Command.List>
            <Command.Empty>{empty}</Command.Empty>
          </Command>
          {footer && <div className="picker-footer">{footer}</div>}
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

function Row({ item, onSelect }: { item: PickerItem; onSelect: () => void }) {
  const { id, label, detail = "", icon: Icon, keys } = item;
  return (
    <Command.Item value={id} keywords={[label, detail]} onSelect={onSelect}>
      {Icon && <Icon />}
      <span className="truncate">{label}</span>
      <span className="grow truncate faint">{detail}</span>
      {keys && <Keys keys={keys} />}
    </Command.Item>
  );
}

/**
 * An item matches if it contains every typed word. cmdk's own scoring would also match scattered letters and item ids.
 */
function matchWords(_id: string, query: string, keywords: readonly string[] = []): number {
  const text = keywords.join(" ").toLowerCase();
  const typed = query.trim().toLowerCase();
  if (text.startsWith(typed)) return 1;
  return typed.split(/\s+/).every((word) => text.includes(word)) ? 0.5 : 0;
}
