import { ImageOff } from "lucide-react";
import { useRef, useState } from "react";
import { useOnline } from "../../bridge/app-state.ts";
import { Segmented } from "../../ui/form.tsx";
import { formatBytes } from "../../ui/format.ts";
import { Empty, Pending } from "../../ui/states.tsx";
import type { TabProps } from "../../workbench/extension.ts";
import { useTabFocus } from "../../workbench/use-tab-focus.ts";
import { useWatch } from "../common/use-watch.ts";
import { useImage } from "./use-image.ts";

export function ImageTab(props: TabProps) {
  const { workspaceRef, tab, visible } = props;
  const path = tab.key;
  const online = useOnline(workspaceRef.host);
  const { data, error, reload } = useImage(workspaceRef, path);
  const [zoom, setZoom] = useState<"fit" | "actual">("fit");
  const [dimensions, setDimensions] = useState("");
  const [broken, setBroken] = useState<string>();
  const stage = useRef<HTMLDivElement>(null);
  useTabFocus(props, data && (() => stage.current?.focus()));
  useWatch(workspaceRef, visible ? [path] : undefined, reload);
  if (!data) return <Pending {...{ online, error, reload }} />;
  if (broken === data.address)
    return (
      <Empty icon={ImageOff} title="This image cannot be shown">
        {path} is damaged, or is not what its name says.
      </Empty>
    );
  return (
    <div className="column fill">
      <div className="toolbar document-bar">
        <span className="grow truncate faint">{path}</span>
        <span className="faint small">
          {dimensions} · {formatBytes(data.size)}
        </span>
        <Segmented label="Zoom" value={zoom} options={{ fit: "Fit", actual: "100%" }} onChange={setZoom} />
      </div>
      <div
        ref={stage}
        className="grow scroll image-stage"
        data-zoom={zoom}
        role="group"
        aria-label="Image"
        tabIndex={0}
      >
        <img
          className="checkered"
          src={data.address}
          alt={path}
          onLoad={({ currentTarget: image }) => setDimensions(`${image.naturalWidth} × ${image.naturalHeight}`)}
          onError={() => setBroken(data.address)}
        />
      </div>
    </div>
  );
}
