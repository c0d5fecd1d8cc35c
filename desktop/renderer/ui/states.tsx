import { CircleAlert, CloudOff, type LucideIcon } from "lucide-react";
import { Component, type ReactNode } from "react";
import { type ErrorShape, VibexError } from "#protocol/errors.ts";
import { adviceFor } from "./advice.ts";
import { Button, Spinner } from "./button.tsx";

export type Tone = "neutral" | "accent" | "success" | "warning" | "danger";

interface EmptyProps {
  icon?: LucideIcon;
  title: string;
  children?: ReactNode;
  actions?: ReactNode;
}

export function Empty({ icon: Icon, title, children, actions }: EmptyProps) {
  return (
    <div className="empty">
      {Icon && <Icon />}
      <p className="empty-title">{title}</p>
      {children && <p className="muted">{children}</p>}
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}

/** Shows nothing at first, so that a quick answer causes no flicker. */
export function Loading({ label = "Loading" }: { label?: string }) {
  return (
    <div className="empty loading" role="status">
      <span className="row faint">
        <Spinner />
        {label}…
      </span>
    </div>
  );
}

export function Offline() {
  return (
    <Empty icon={CloudOff} title="Not connected">
      This loads when the host is back.
    </Empty>
  );
}

export function ErrorCard({ error, actions }: { error: ErrorShape; actions?: ReactNode }) {
  return (
    <div className="error-card" role="alert">
      <CircleAlert />
      <div className="column grow">
        <p className="error-message">{error.message}</p>
        <Advice error={error} />
        {error.detail && <Output label="Details">{error.detail}</Output>}
        {actions && <div className="row">{actions}</div>}
      </div>
    </div>
  );
}

export function Advice({ error }: { error: Pick<ErrorShape, "code" | "next" | "remedy"> }) {
  return (
    <p className="muted">
      <WithCode text={adviceFor(error)} />
    </p>
  );
}

/** Renders the parts of a message that are between backticks as code. */
export function WithCode({ text }: { text: string }) {
  return text.split("`").map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

/** A block of preformatted text, such as a program's output. */
export function Output({ label, children }: { label: string; children: string }) {
  return (
    <pre className="output" role="group" aria-label={label} tabIndex={0}>
      {children}
    </pre>
  );
}

interface PendingProps {
  online: boolean;
  error?: ErrorShape;
  reload?: () => void;
}

/** The placeholder for a view that has no data: an offline notice, the error, or a spinner. */
export function Pending({ online, error, reload }: PendingProps) {
  if (!online) return <Offline />;
  if (!error) return <Loading />;
  return (
    <div className="empty">
      <ErrorCard error={error} actions={reload && <Button onClick={reload}>Try again</Button>} />
    </div>
  );
}

/** A strip across the top or bottom of a view. */
export function Banner(props: { tone?: Tone; icon?: LucideIcon; children: ReactNode; actions?: ReactNode }) {
  const { tone = "neutral", icon: Icon, children, actions } = props;
  return (
    <div className="banner" data-tone={tone} role="status">
      {Icon && <Icon />}
      <span className="grow">{children}</span>
      {actions && <span className="row">{actions}</span>}
    </div>
  );
}

export function Badge({ tone = "neutral", title, children }: { tone?: Tone; title?: string; children: ReactNode }) {
  return (
    <span className="badge" data-tone={tone} title={title}>
      {children}
    </span>
  );
}

export function Dot({ tone, label, pulse }: { tone: Tone; label: string; pulse?: boolean }) {
  return <span className="dot" data-tone={tone} data-pulse={pulse} role="img" aria-label={label} title={label} />;
}

/** A React error boundary, so that an error in one view does not blank the whole window. */
export class Boundary extends Component<{ children: ReactNode }, { error?: VibexError }> {
  override state: { error?: VibexError } = {};

  static getDerivedStateFromError(error: unknown) {
    return { error: VibexError.from(error) };
  }

  override render() {
    const { error } = this.state;
    if (error) return <Pending online error={error} reload={() => this.setState({ error: undefined })} />;
    return this.props.children;
  }
}
