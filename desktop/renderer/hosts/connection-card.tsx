import { Check, Circle, Copy, Minus, X } from "lucide-react";
import type { HostView, StepView } from "#desktop/bridge/views.ts";
import { bridge } from "../bridge/connection.ts";
import { ActionButton } from "../ui/action-button.tsx";
import { Spinner } from "../ui/button.tsx";
import { formatBytes } from "../ui/format.ts";
import { ErrorCard, Output } from "../ui/states.tsx";
import { copyText } from "../ui/toast.tsx";
import { connect, isRevoked } from "./host-actions.ts";

/** Shows the progress of connecting, or why it failed. */
export function ConnectionCard({ host }: { host: HostView }) {
  const { id, phase, error, steps, log } = host;
  const pair = isRevoked(host);
  const actions = (
    <>
      <ActionButton variant="primary" run={() => connect(id, { pair })}>
        {pair ? "Pair again" : "Try again"}
      </ActionButton>
      <CopyDiagnostics host={id} />
    </>
  );
  const failed = phase === "failed";
  const shown = steps.filter(({ state }) => phase === "connecting" || (failed && state !== "ahead"));
  return (
    <>
      {error && <ErrorCard error={error} actions={actions} />}
      {shown.length > 0 && (
        <ol className="steps" aria-label="Steps">
          {shown.map((step) => (
            <Step key={step.label} step={step} failed={failed} />
          ))}
        </ol>
      )}
      {error && (
        <section>
          <h2 className="section-title">Log</h2>
          <Output label="Connection log">{log.join("\n")}</Output>
        </section>
      )}
    </>
  );
}

export function CopyDiagnostics({ host }: { host: string }) {
  return (
    <ActionButton icon={Copy} run={() => bridge().call("host.diagnostics", { host }).then(copyText)}>
      Copy diagnostics
    </ActionButton>
  );
}

function Step({ step: { label, state, detail, bytes }, failed }: { step: StepView; failed: boolean }) {
  const icon = { done: <Check />, skipped: <Minus />, ahead: <Circle />, current: failed ? <X /> : <Spinner /> }[state];
  return (
    <li data-state={failed && state === "current" ? "failed" : state} aria-current={state === "current" && "step"}>
      {icon}
      {label}
      <span className="grow truncate faint small">{state === "skipped" ? "not needed" : detail}</span>
      {bytes && (
        <>
          <span className="faint small">
            {formatBytes(bytes.done)} of {formatBytes(bytes.total)}
          </span>
          <progress aria-label={label} value={bytes.done} max={bytes.total} />
        </>
      )}
    </li>
  );
}
