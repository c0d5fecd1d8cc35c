import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { escapeBidiControls } from "../../common/escape-bidi-controls.ts";
import { Chevron } from "../../common/labels.tsx";

interface StepProps {
  icon: LucideIcon;
  title: string;
  end?: ReactNode;
  unfolded: boolean;
  onToggle: () => void;
  /** The details shown when the step is unfolded. A step without children cannot be unfolded. */
  children?: ReactNode;
}

/** A one-line timeline entry, such as a thought or a tool call, that can unfold to show details. */
export function Step({ icon: Icon, title, end, unfolded, onToggle, children }: StepProps) {
  const line = (
    <>
      <Icon />
      <span className="truncate">{escapeBidiControls(title)}</span>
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
