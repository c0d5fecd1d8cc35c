import { Check, Copy, Minus, TriangleAlert, X } from "lucide-react";
import { useState } from "react";
import type { CheckView, Examination } from "#desktop/bridge/views.ts";
import { bridge } from "../bridge/connection.ts";
import { useCancelledOnClose } from "../bridge/use-cancelled-on-close.ts";
import { ActionButton } from "../ui/action-button.tsx";
import { Button } from "../ui/button.tsx";
import { Setting } from "../ui/setting.tsx";
import { Advice, Output } from "../ui/states.tsx";
import { copyText } from "../ui/toast.tsx";

const OUTCOMES = {
  ok: { Icon: Check, tone: "success" },
  warning: { Icon: TriangleAlert, tone: "warning" },
  failed: { Icon: X, tone: "danger" },
  skipped: { Icon: Minus, tone: "neutral" },
};

/** Runs the same connection checks as `vibex doctor`. */
export function ChecksSection({ host }: { host: string }) {
  const [result, setResult] = useState<Examination>();
  const signal = useCancelledOnClose();
  const run = async () => {
    setResult(undefined);
    setResult(await bridge().call("host.examine", { host }, { signal }));
  };
  return (
    <section aria-label="Checks">
      <h2 className="section-title">Checks</h2>
      <div className="card">
        <Setting
          title="Each step of the connection"
          description={result ? "The report names no user, host, address or folder." : "Installs and starts nothing."}
        >
          {result && (
            <Button icon={Copy} onClick={() => copyText(result.report)}>
              Copy report
            </Button>
          )}
          <ActionButton run={run}>Run checks</ActionButton>
        </Setting>
        {result && (
          <ol className="checks">
            {result.checks.map((check) => (
              <CheckRow key={check.name} check={check} />
            ))}
          </ol>
        )}
      </div>
    </section>
  );
}

function CheckRow({ check: { name, outcome, text, code = "", next, remedy, detail } }: { check: CheckView }) {
  const { Icon, tone } = OUTCOMES[outcome];
  return (
    <li data-tone={tone}>
      <Icon role="img" aria-label={outcome} />
      <span className="faint">{name}</span>
      <div>
        <p>{text}</p>
        {next && <Advice error={{ code, next, remedy }} />}
        {detail && <Output label="Details">{detail}</Output>}
      </div>
    </li>
  );
}
