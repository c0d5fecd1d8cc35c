import { useState } from "react";
import { Button, type ButtonProps } from "./button.tsx";
import { attempt } from "./toast.tsx";

/** A button that shows a spinner while its action runs, and a toast if the action fails. */
export function ActionButton({ run, ...rest }: ButtonProps & { run: () => Promise<unknown> }) {
  const [busy, setBusy] = useState(false);
  const start = () => {
    setBusy(true);
    attempt(() => run().finally(() => setBusy(false)));
  };
  return <Button {...rest} busy={busy} onClick={start} />;
}
