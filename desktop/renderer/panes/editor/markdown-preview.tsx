import { useCallback } from "react";
import { Empty } from "../../ui/states.tsx";
import type { Place } from "../../workbench/extension.ts";
import { folderOf, joinPath } from "../common/paths.ts";
import { LocalImage, Markdown } from "../markdown/markdown.tsx";
import { useImage } from "./use-image.ts";

export default function MarkdownPreview({ place, path, text }: { place: Place; path: string; text: string }) {
  const Image = useCallback(
    function Image({ source, description }: { source: string; description: string }) {
      // Unlike `decodeURIComponent`, this takes a stray percent sign as it is.
      const name =
        new URLSearchParams(`n=${source.replace(/[?#].*/, "").replaceAll(/[+&]/g, encodeURIComponent)}`).get("n") ?? "";
      const { data } = useImage(place, name.startsWith("/") ? name.slice(1) : joinPath(folderOf(path), name));
      return data ? <img src={data.address} alt={description} /> : <span className="faint">{description || name}</span>;
    },
    [place, path],
  );
  if (!text.trim()) return <Empty title="Nothing to preview" />;
  return (
    <LocalImage value={Image}>
      <Markdown text={text} />
    </LocalImage>
  );
}
