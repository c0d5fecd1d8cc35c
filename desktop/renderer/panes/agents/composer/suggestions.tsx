import { type LucideIcon, Slash } from "lucide-react";
import { useState } from "react";
import type { AgentDetails } from "#protocol/contract/agents.ts";
import type { WorkspaceRef } from "../../../workbench/extension.ts";
import { fileIcon } from "../../common/file-icon.ts";
import { folderOf, nameOf } from "../../common/paths.ts";
import { useFoundFiles } from "../../files/use-found-files.ts";

const MAX_SUGGESTIONS = 8;

export interface Suggestion {
  readonly insert: string;
  readonly label: string;
  readonly detail: string;
  readonly icon: LucideIcon;
  readonly file?: string;
}

interface Suggestions {
  readonly items: readonly Suggestion[];
  readonly index: number;
  /** The offset in the text of the word that a suggestion would replace. */
  readonly from: number;
  /** Returns true if the suggestion list consumed the key. */
  readonly handleKey: (key: string, accept: (suggestion: Suggestion) => void) => boolean;
}

/** Suggests files when the text before the caret ends in `@word`, and commands when all of that text is `/word`. */
export function useSuggestions(
  workspaceRef: WorkspaceRef,
  before: string,
  commands: AgentDetails["commands"],
): Suggestions {
  const [choice, setChoice] = useState({ before, index: 0, dismissed: false });
  const { index, dismissed } = choice.before === before ? choice : { index: 0, dismissed: false };
  const mention = dismissed ? undefined : /(?:^|[\s(])@(\S*)$/.exec(before.slice(-300))?.[1];
  const command = dismissed ? undefined : /^\/(\S*)$/.exec(before)?.[1];
  const { found, isCurrent, error } = useFoundFiles(workspaceRef, mention, MAX_SUGGESTIONS);
  const items: Suggestion[] =
    command === undefined
      ? (found?.paths ?? []).map((file) => ({
          insert: `@${file}`,
          label: nameOf(file),
          detail: folderOf(file),
          icon: fileIcon(file),
          file,
        }))
      : commands
          .filter(({ name }) => name.toLowerCase().startsWith(command.toLowerCase()))
          .slice(0, MAX_SUGGESTIONS)
          .map(({ name, description }) => ({ insert: `/${name}`, label: name, detail: description, icon: Slash }));
  return {
    items,
    index,
    from: before.length - (mention ?? command ?? "").length - 1,
    handleKey(key, accept) {
      const item = items[index];
      const step = { ArrowDown: 1, ArrowUp: -1 }[key];
      const isAcceptKey = key === "Enter" || key === "Tab";
      // Until the host answers, the list is empty or still shows the matches for an earlier word.
      const isOutdated = mention !== undefined && !isCurrent && !error;
      if (!item && !isOutdated) return false;
      if (key === "Escape") setChoice({ before, index: 0, dismissed: true });
      else if (step && item) setChoice({ before, index: (index + step + items.length) % items.length, dismissed });
      else if (!isAcceptKey) return false;
      else if (item && !isOutdated) accept(item);
      return true;
    },
  };
}

export function SuggestionList(props: Suggestions & { id: string; onPick: (suggestion: Suggestion) => void }) {
  return (
    <div id={props.id} className="suggestions" role="listbox" aria-label="Suggestions">
      {props.items.map((item, index) => (
        <div
          key={item.insert}
          id={`${props.id}-${index}`}
          className="list-row"
          role="option"
          aria-selected={index === props.index}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => props.onPick(item)}
        >
          <item.icon />
          <span className="truncate">{item.label}</span>
          <span className="grow truncate faint">{item.detail}</span>
        </div>
      ))}
    </div>
  );
}
