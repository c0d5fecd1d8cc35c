import type { ISearchResultChangeEvent } from "@xterm/addon-search";
import { ArrowDown, ArrowUp, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { IconButton } from "../ui/button.tsx";
import { Input } from "../ui/form.tsx";
import type { Screen } from "./screen.ts";

const decorations = {
  matchBorder: "#c98f1e",
  matchOverviewRuler: "#c98f1e",
  activeMatchBorder: "#7b80ff",
  activeMatchColorOverviewRuler: "#7b80ff",
};

/** Searches the scrollback, starting from the end. The input takes the focus each time that `request` changes. */
export function FindBar({ screen, request, close }: { screen: Screen; request: number; close: () => void }) {
  const { search, xterm } = screen;
  const input = useRef<HTMLInputElement>(null);
  const [text, setText] = useState("");
  const [found, setFound] = useState<ISearchResultChangeEvent>();
  useEffect(() => input.current?.select(), [request]);
  useEffect(() => {
    const listening = search.onDidChangeResults(setFound);
    return () => listening.dispose();
  }, [search]);
  const earlier = (wanted = text) => search.findPrevious(wanted, { decorations });
  const later = () => search.findNext(text, { decorations });
  const leave = () => {
    search.clearDecorations();
    close();
    xterm.focus();
  };
  return (
    <search className="find-bar row" onKeyDown={({ key }) => key === "Escape" && leave()}>
      <Input
        ref={input}
        aria-label="Find in the terminal"
        placeholder="Find"
        value={text}
        onChange={(event) => {
          setText(event.target.value);
          earlier(event.target.value);
        }}
        onKeyDown={({ key, shiftKey }) => key === "Enter" && (shiftKey ? later() : earlier())}
      />
      <output className="faint small">{text && found && describe(found)}</output>
      <IconButton icon={ArrowUp} label="Earlier match" keys="Enter" onClick={() => earlier()} />
      <IconButton icon={ArrowDown} label="Later match" keys="Shift+Enter" onClick={later} />
      <IconButton icon={X} label="Close the search" keys="Escape" onClick={leave} />
    </search>
  );
}

/** The index is -1 where there are too many matches to count. */
function describe({ resultIndex, resultCount }: ISearchResultChangeEvent): string {
  if (resultCount === 0) return "No match";
  return resultIndex < 0 ? `${resultCount}+` : `${resultIndex + 1} of ${resultCount}`;
}
