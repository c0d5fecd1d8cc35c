import { useVirtualizer } from "@tanstack/react-virtual";
import { type ComponentProps, type ReactNode, useEffect, useRef } from "react";

export const ROW_HEIGHT = 26;

export interface VirtualListProps extends Omit<ComponentProps<"div">, "children" | "ref"> {
  count: number;
  rowHeight?: number;
  /** The list scrolls to this row whenever the index changes. */
  revealIndex?: number;
  renderRow: (index: number) => ReactNode;
}

/** A list of equal-height rows that renders only those in view. It fills its parent. */
export function VirtualList(props: VirtualListProps) {
  const { count, rowHeight = ROW_HEIGHT, revealIndex, renderRow, className = "", ...rest } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 8,
  });
  useEffect(() => {
    if (revealIndex !== undefined && revealIndex >= 0) virtualizer.scrollToIndex(revealIndex);
  }, [revealIndex, virtualizer]);
  return (
    <div tabIndex={0} {...rest} ref={scroller} className={`virtual-list ${className}`}>
      <div role="presentation" style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start }) => (
          <div key={index} role="presentation" style={{ height: rowHeight, transform: `translateY(${start}px)` }}>
            {renderRow(index)}
          </div>
        ))}
      </div>
    </div>
  );
}
