import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Chevron } from "../../common/labels.tsx";
import { revealControls } from "../../common/reveal-controls.ts";

interface StepProps {
  icon: LucideIcon;
  title: string;
  end?: ReactNode;
  unfolded: boolean;
  onToggle: () => void;
  /** Without any, the step does not unfold. */
  children?: ReactNode;
}

/** One quiet line of a turn. */
export function Step({ icon: Icon, title, end, unfolded, onToggle, children }: StepProps) {
  const line = (
    <>
      <Icon />
      <span className="truncate">{revealControls(title)}</span>
      {end}
    </>
  );
  if (!children) return <div className="step">{line}</div>;
  return (
    <>
      <button type="button" className="step" aria-expanded={unfolded} onClick={onToggle}>
        {line}
        <span className="step-chevron">
          <Chevron expanded={unfolded} />
        </span>
      </button>
      {unfolded && <div className="step-details">{children}</div>}
    </>
  );
}
