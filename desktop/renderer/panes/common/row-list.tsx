import "./common.css";
import { type KeyboardEvent, type ReactNode, type Ref, useId, useImperativeHandle, useRef, useState } from "react";
import { ContextMenu, type MenuEntry } from "../../ui/menu.tsx";
import { attempt } from "../../ui/toast.tsx";
import { ROW_HEIGHT, VirtualList } from "../../ui/virtual-list.tsx";

const INDENT = 12;
const TYPING_PAUSE_MS = 700;

export interface Row {
  readonly key: string;
  /** Typing the first letters of this name moves the cursor to the row. */
  readonly name: string;
  readonly depth: number;
  /** Undefined for a row that cannot be expanded. */
  readonly expanded?: boolean;
}

export interface RowListHandle {
  /** Focuses the list. The cursor moves to the row with this key as soon as that row exists. */
  focus(key?: string): void;
  select(key: string): void;
}

/** The selected row. If `key` is set and `index` is -1, that row is not listed yet, and is selected once it appears. */
interface Cursor {
  readonly key?: string;
  readonly index: number;
  /** The array that `index` refers to. */
  readonly rows?: readonly Row[];
}

interface RowListProps<Item extends Row> {
  label: string;
  /** Must be memoized: pass a new array only when the rows have changed. */
  rows: readonly Item[];
  ref?: Ref<RowListHandle>;
  className?: string;
  indent?: number;
  renderRow: (row: Item) => ReactNode;
  /** If true, a click keeps the focus in the list, as Space does. */
  keepFocusOnClick?: boolean;
  /**
   * Called on a click, Enter or Space, and when an arrow key expands or collapses a row. If `keepFocus` is true, the
   * focus should stay in the list.
   */
  onOpen: (row: Item, keepFocus: boolean) => unknown;
  /**
   * A row's context menu. `row` is undefined for the empty space below the last row. Each entry's `keys` also work as a
   * shortcut in the list.
   */
  menu?: (row: Item | undefined) => readonly MenuEntry[];
}

/** A virtualized tree. It is a single Tab stop, and the arrow keys move a cursor within it. */
export function RowList<Item extends Row>(props: RowListProps<Item>) {
  const {
    label,
    rows,
    ref,
    className = "",
    indent = INDENT,
    keepFocusOnClick = false,
    renderRow,
    onOpen,
    menu,
  } = props;
  const id = useId();
  const frame = useRef<HTMLDivElement>(null);
  const typed = useRef({ text: "", at: 0 });
  const [cursor, setCursor] = useState<Cursor>({ index: -1 });
  if (cursor.rows !== rows) setCursor(relocateCursor(cursor, rows));
  const { index } = cursor;
  const current = rows[index];
  const moveTo = (to: number) => {
    const clamped = Math.max(0, Math.min(to, rows.length - 1));
    setCursor({ key: rows[clamped]?.key, index: clamped, rows });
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
    const continuesTyping = timeStamp - typed.current.at < TYPING_PAUSE_MS;
    const text = (continuesTyping ? typed.current.text : "") + key.toLowerCase();
    typed.current = { text, at: timeStamp };
    const matches = ({ name }: Item) => name.slice(0, text.length).toLowerCase() === text;
    const below = rows.findIndex((row, at) => at >= (continuesTyping ? index : index + 1) && matches(row));
    const found = below < 0 ? rows.findIndex(matches) : below;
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
          const isUnmodifiedListKey =
            !event.ctrlKey && !event.metaKey && !event.altKey && event.target === event.currentTarget;
          const action = isUnmodifiedListKey && actionOf(event);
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
                  (target instanceof Element && target.closest("button")) ||
                  attempt(() => onOpen(row, keepFocusOnClick))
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

/**
 * Finds the cursor's row after the rows have changed, or a neighbour if it was removed. Keeping the same index would be
 * unsafe: it may now be a heading, whose shortcuts act on every row in its group.
 */
function relocateCursor({ key, index, rows: before = [] }: Cursor, rows: readonly Row[]): Cursor {
  const found = key === undefined ? -1 : rows.findIndex((row) => row.key === key);
  const removed = before[index];
  if (found >= 0 || !removed) return { key, index: found, rows };
  const indexByKey = new Map(rows.map((row, at) => [row.key, at]));
  const next = before.find((row, at) => at > index && indexByKey.has(row.key));
  const previous = before.findLast((row, at) => at < index && indexByKey.has(row.key));
  const neighbour = next?.depth === removed.depth ? next : (previous ?? next);
  return { key: neighbour?.key, index: (neighbour && indexByKey.get(neighbour.key)) ?? -1, rows };
}
