import "./common.css";
import { type KeyboardEvent, type ReactNode, type Ref, useId, useImperativeHandle, useRef, useState } from "react";
import { ContextMenu, type MenuEntry } from "../../ui/menu.tsx";
import { attempt } from "../../ui/toast.tsx";
import { ROW_HEIGHT, VirtualList } from "../../ui/virtual-list.tsx";

const INDENT = 12;
const TYPING_PAUSE_MS = 700;

export interface Row {
  readonly key: string;
  /** Typing its start goes to the row. */
  readonly name: string;
  readonly depth: number;
  /** Set on a row that folds. */
  readonly expanded?: boolean;
}

export interface RowListHandle {
  /** Takes the keyboard. The cursor goes to the row with this key, as soon as there is one. */
  focus(key?: string): void;
  select(key: string): void;
}

/** With a key and no index, it waits for that row to be listed. */
interface Cursor {
  readonly key?: string;
  readonly index: number;
  /** What `index` counts in. */
  readonly rows?: readonly Row[];
}

interface RowListProps<Item extends Row> {
  label: string;
  /** The same array for as long as the rows are the same. */
  rows: readonly Item[];
  ref?: Ref<RowListHandle>;
  className?: string;
  indent?: number;
  renderRow: (row: Item) => ReactNode;
  /** Set where a click should leave the keyboard in the list, as Space does. */
  staysOnClick?: boolean;
  /** A click, Enter or Space. `stay` asks to leave the keyboard in the list. */
  onOpen: (row: Item, stay: boolean) => unknown;
  /** An entry's `keys` work in the list, without the menu. There is no row below the last one. */
  menu?: (row: Item | undefined) => readonly MenuEntry[];
}

/** A tree of any length, as one stop for Tab with a cursor that the arrow keys move. */
export function RowList<Item extends Row>(props: RowListProps<Item>) {
  const { label, rows, ref, className = "", indent = INDENT, staysOnClick = false, renderRow, onOpen, menu } = props;
  const id = useId();
  const frame = useRef<HTMLDivElement>(null);
  const typed = useRef({ text: "", at: 0 });
  const [cursor, setCursor] = useState<Cursor>({ index: -1 });
  if (cursor.rows !== rows) setCursor(follow(cursor, rows));
  const { index } = cursor;
  const current = rows[index];
  const moveTo = (to: number) => {
    const within = Math.max(0, Math.min(to, rows.length - 1));
    setCursor({ key: rows[within]?.key, index: within, rows });
  };
  useImperativeHandle(ref, () => ({
    focus(key) {
      frame.current?.querySelector<HTMLElement>("[role=tree]")?.focus();
      if (key !== undefined) setCursor({ key, index: -1 });
      else if (!current) moveTo(0);
    },
    select: (key) => setCursor({ key, index: -1 }),
  }));

  const typeAhead = ({ key, timeStamp }: KeyboardEvent) => {
    const goesOn = timeStamp - typed.current.at < TYPING_PAUSE_MS;
    const text = (goesOn ? typed.current.text : "") + key.toLowerCase();
    typed.current = { text, at: timeStamp };
    const fits = ({ name }: Item) => name.slice(0, text.length).toLowerCase() === text;
    const below = rows.findIndex((row, at) => at >= (goesOn ? index : index + 1) && fits(row));
    const found = below < 0 ? rows.findIndex(fits) : below;
    if (found >= 0) moveTo(found);
  };
  const actionOf = (event: KeyboardEvent): (() => unknown) | undefined => {
    const page = Math.floor(event.currentTarget.clientHeight / ROW_HEIGHT) - 1;
    const steps: Partial<Record<string, number>> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      Home: -Infinity,
      End: Infinity,
    };
    const step = steps[event.key];
    if (step !== undefined) return () => moveTo(index + step);
    if (current && (event.key === "Enter" || event.key === " ")) return () => onOpen(current, event.key === " ");
    if (current && event.key === "ArrowRight")
      return () => (current.expanded === false ? onOpen(current, true) : current.expanded && moveTo(index + 1));
    if (current && event.key === "ArrowLeft") {
      const parent = rows.findLastIndex((row, at) => at < index && row.depth < current.depth);
      return () => (current.expanded ? onOpen(current, true) : parent >= 0 && moveTo(parent));
    }
    for (const entry of menu?.(current) ?? [])
      if (typeof entry === "object" && entry.keys === event.key && !entry.disabled) return entry.run;
    return event.key.length === 1 ? () => typeAhead(event) : undefined;
  };

  const list = (
    <div ref={frame} className={`row-list grow ${className}`}>
      <VirtualList
        role="tree"
        aria-label={label}
        aria-activedescendant={current && `${id}-${index}`}
        count={rows.length}
        revealIndex={index}
        onFocus={({ target }) => !current && target.matches(":focus-visible") && cursor.key === undefined && moveTo(0)}
        onMouseDown={({ target, currentTarget, button }) =>
          target === currentTarget && button === 2 && setCursor({ index: -1 })
        }
        onKeyDown={(event) => {
          const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey && event.target === event.currentTarget;
          const action = isPlain && actionOf(event);
          if (!action) return;
          event.preventDefault();
          attempt(action);
        }}
        renderRow={(at) => {
          const row = rows[at];
          return (
            row && (
              <div
                id={`${id}-${at}`}
                role="treeitem"
                className="list-row"
                aria-level={row.depth + 1}
                aria-expanded={row.expanded}
                aria-selected={at === index}
                style={{ paddingLeft: 6 + row.depth * indent }}
                onMouseDown={() => moveTo(at)}
                onClick={({ target }) =>
                  (target instanceof Element && target.closest("button")) || attempt(() => onOpen(row, staysOnClick))
                }
              >
                {renderRow(row)}
              </div>
            )
          );
        }}
      />
    </div>
  );
  return menu ? <ContextMenu items={() => menu(current)}>{list}</ContextMenu> : list;
}

/** When its row goes, the cursor moves to a neighbour. Its index may by then be a heading's, whose keys act on all. */
function follow({ key, index, rows: before = [] }: Cursor, rows: readonly Row[]): Cursor {
  const found = key === undefined ? -1 : rows.findIndex((row) => row.key === key);
  const gone = before[index];
  if (found >= 0 || !gone) return { key, index: found, rows };
  const indexByKey = new Map(rows.map((row, at) => [row.key, at]));
  const next = before.find((row, at) => at > index && indexByKey.has(row.key));
  const previous = before.findLast((row, at) => at < index && indexByKey.has(row.key));
  const heir = next?.depth === gone.depth ? next : (previous ?? next);
  return { key: heir?.key, index: (heir && indexByKey.get(heir.key)) ?? -1, rows };
}
