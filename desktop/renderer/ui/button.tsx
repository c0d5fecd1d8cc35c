import { LoaderCircle, type LucideIcon } from "lucide-react";
import { Tooltip } from "radix-ui";
import type { ComponentProps } from "react";
import { Keys } from "./keys.tsx";

export interface ButtonProps extends ComponentProps<"button"> {
  variant?: "plain" | "primary" | "danger" | "ghost";
  icon?: LucideIcon;
  busy?: boolean;
}

export function Button({ variant = "plain", icon: Icon, busy, className = "", children, ...rest }: ButtonProps) {
  return (
    <button type="button" {...rest} className={`button ${variant} ${className}`} disabled={busy || rest.disabled}>
      {busy ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export interface IconButtonProps extends ComponentProps<"button"> {
  icon: LucideIcon;
  label: string;
  keys?: string;
}

export function IconButton({ icon: Icon, label, keys, className = "", ...rest }: IconButtonProps) {
  return (
    <Tooltip.Root>
      {/* Show no tooltip on focus, because a button also gets the focus back when its menu or dialog closes. */}
      <Tooltip.Trigger asChild onFocus={(event) => event.preventDefault()}>
        <button type="button" aria-label={label} {...rest} className={`icon-button ${className}`}>
          <Icon />
        </button>
      </Tooltip.Trigger>
      <Tooltip.Portal>
        <Tooltip.Content className="tooltip" side="bottom" sideOffset={6} collisionPadding={6}>
          {label}
          {keys && <Keys keys={keys} />}
        </Tooltip.Content>
      </Tooltip.Portal>
    </Tooltip.Root>
  );
}

export function Spinner() {
  return <LoaderCircle className="spinner" />;
}
