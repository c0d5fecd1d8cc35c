import { RadioGroup } from "radix-ui";
import { type ComponentProps, cloneElement, type ReactElement, type ReactNode, useId } from "react";

export function Input({ className = "", ...rest }: ComponentProps<"input">) {
  return (
    <input spellCheck={false} autoComplete="off" autoCapitalize="off" {...rest} className={`input ${className}`} />
  );
}

export function TextArea({ className = "", ...rest }: ComponentProps<"textarea">) {
  return <textarea {...rest} className={`input ${className}`} />;
}

export function Select({ className = "", ...rest }: ComponentProps<"select">) {
  return <select {...rest} className={`input ${className}`} />;
}

interface FieldProps {
  label: string;
  hint?: ReactNode;
  children: ReactElement<{ id?: string; "aria-describedby"?: string }>;
}

/** Labels the one control inside it. */
export function Field({ label, hint, children }: FieldProps) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {cloneElement(children, { id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && (
        <p id={`${id}-hint`} className="faint small">
          {hint}
        </p>
      )}
    </div>
  );
}

export function Checkbox({ label, ...rest }: ComponentProps<"input"> & { label: ReactNode }) {
  return (
    <label className="checkbox">
      <input type="checkbox" {...rest} />
      {label}
    </label>
  );
}

interface SegmentedProps<Value extends string> {
  label: string;
  value: Value;
  /** The label for each value. */
  options: Readonly<Record<Value, string>>;
  onChange: (value: Value) => void;
}

export function Segmented<Value extends string>({ label, value, options, onChange }: SegmentedProps<Value>) {
  return (
    <RadioGroup.Root className="segmented" aria-label={label} value={value} onValueChange={onChange}>
      {Object.entries<string>(options).map(([option, name]) => (
        <RadioGroup.Item key={option} value={option}>
          {name}
        </RadioGroup.Item>
      ))}
    </RadioGroup.Root>
  );
}
