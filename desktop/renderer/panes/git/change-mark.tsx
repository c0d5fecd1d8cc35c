import "./git.css";
import type { Change } from "#protocol/contract/git.ts";
import type { Tone } from "../../ui/states.tsx";

const MARKS: Record<Change | "conflict", [letter: string, tone: Tone]> = {
  added: ["A", "success"],
  untracked: ["U", "success"],
  modified: ["M", "warning"],
  "type-changed": ["T", "warning"],
  renamed: ["R", "accent"],
  copied: ["C", "accent"],
  deleted: ["D", "danger"],
  conflict: ["!", "danger"],
};

export function ChangeMark({ change }: { change: Change | "conflict" }) {
  const [letter, tone] = MARKS[change];
  return (
    <span className="change-mark" data-tone={tone} role="img" aria-label={change} title={change}>
      {letter}
    </span>
  );
}
