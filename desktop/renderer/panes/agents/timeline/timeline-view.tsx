import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown } from "lucide-react";
import {
  type Ref,
  type UIEvent,
  useCallback,
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import type { Timeline } from "#protocol/agents/timeline.ts";
import { IconButton, Spinner } from "../../../ui/button.tsx";
import { Boundary } from "../../../ui/states.tsx";
import { attempt } from "../../../ui/toast.tsx";
import { Item } from "./item.tsx";

/** While the view is within this many pixels of the end, it scrolls to follow new items. */
const END_MARGIN = 48;
/** When the view is within this many items of the top, the previous page is fetched. */
const EARLIER_MARGIN = 20;
const EDGE_PADDING = 36;

export interface TimelineHandle {
  scrollToEnd(): void;
}

interface TimelineViewProps {
  ref: Ref<TimelineHandle>;
  timeline: Timeline;
  working: boolean;
  online: boolean;
  loadEarlier: () => Promise<void>;
}

export function TimelineView({
  ref,
  timeline: { items, hasEarlier },
  working,
  online,
  loadEarlier,
}: TimelineViewProps) {
  const scroller = useRef<HTMLDivElement>(null);
  // This state lives in the list, because an item unmounts and loses its own state when it scrolls out of view.
  const [unfolded, setUnfolded] = useState<ReadonlySet<number>>(new Set());
  const toggle = useCallback((id: number) => setUnfolded((ids) => ids.symmetricDifference(new Set([id]))), []);
  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => items[index]?.id ?? -index, [items]),
    estimateSize: () => 32,
    overscan: 6,
    paddingStart: hasEarlier ? EDGE_PADDING : 12,
    paddingEnd: EDGE_PADDING,
    anchorTo: "end",
    followOnAppend: true,
    scrollEndThreshold: END_MARGIN,
  });
  const scrollToEnd = () => virtualizer.scrollToEnd();
  useImperativeHandle(ref, () => ({ scrollToEnd }));
  const position = useRef({ top: 0, isFollowing: true }).current;
  // A card that appears below shrinks the list. Scroll to the end again, or the list would stop following new items.
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => position.isFollowing && scrollToEnd());
    if (scroller.current) observer.observe(scroller.current);
    scrollToEnd();
    return () => observer.disconnect();
  }, [virtualizer]);
  const onScroll = ({ currentTarget: { scrollTop, scrollHeight, clientHeight } }: UIEvent) => {
    if (scrollHeight - scrollTop - clientHeight <= END_MARGIN) position.isFollowing = true;
    else if (scrollTop < position.top) position.isFollowing = false;
    position.top = scrollTop;
  };

  const shown = virtualizer.getVirtualItems();
  const wantsEarlier = online && hasEarlier && (shown[0]?.index ?? Infinity) < EARLIER_MARGIN;
  const fetchEarlier = useEffectEvent(() => attempt(loadEarlier));
  const first = items[0]?.id;
  useEffect(() => {
    if (wantsEarlier) fetchEarlier();
  }, [wantsEarlier, first]);

  return (
    <div className="stack grow">
      <div
        ref={scroller}
        className="virtual-list measured-list timeline"
        role="group"
        aria-label="Timeline"
        onScroll={onScroll}
        tabIndex={0}
      >
        <div style={{ height: virtualizer.getTotalSize() }}>
          {hasEarlier && (
            <p className="timeline-edge start">
              {online ? "Loading earlier items…" : "Earlier items are on the host."}
            </p>
          )}
          {shown.map(({ index, key, start }) => {
            const item = items[index];
            return (
              <div key={key} ref={virtualizer.measureElement} data-index={index} style={{ translate: `0 ${start}px` }}>
                <Boundary>{item && <Item item={item} unfolded={unfolded.has(item.id)} toggle={toggle} />}</Boundary>
              </div>
            );
          })}
          <p className="timeline-edge end" role="status">
            {working && (
              <>
                <Spinner /> Working…
              </>
            )}
          </p>
        </div>
      </div>
      {!virtualizer.isAtEnd() && (
        <IconButton icon={ArrowDown} label="Go to the end" className="to-end" onClick={scrollToEnd} />
      )}
    </div>
  );
}
