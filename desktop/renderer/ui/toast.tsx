import { CircleAlert, CircleCheck, X } from "lucide-react";
import { create } from "zustand";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { IconButton } from "./button.tsx";
import { Advice, Output } from "./states.tsx";

const SHOWN_MS = 4000;
const MAX_TOASTS = 4;

interface Toast {
  readonly message: string;
  readonly error?: VibexError;
}

const useToasts = create<readonly Toast[]>(() => []);

export function toast(message: string): void {
  const shown = { message };
  add(shown);
  setTimeout(() => dismiss(shown), SHOWN_MS);
}

/** Shows an error toast, which stays until it is dismissed. Cancellations are not shown. */
export function reportError(thrown: unknown): void {
  const error = VibexError.from(thrown);
  if (!hasCode(error, "cancelled")) add({ message: error.message, error });
}

/** Runs a user's action without awaiting it, and shows a toast if it fails. */
export function attempt(action: () => unknown): void {
  Promise.try(action).catch(reportError);
}

export function copyText(text: string): void {
  attempt(async () => {
    await navigator.clipboard.writeText(text);
    toast("Copied");
  });
}

export function Toasts() {
  return (
    <section className="toasts" aria-label="Notifications" aria-live="polite">
      {useToasts().map((shown) => (
        <div key={shown.message} className="toast" data-tone={shown.error ? "danger" : "success"}>
          {shown.error ? <CircleAlert /> : <CircleCheck />}
          <div className="column grow">
            <p>{shown.message}</p>
            {shown.error && <Advice error={shown.error} />}
            {shown.error?.detail && <Output label="Details">{shown.error.detail}</Output>}
          </div>
          <IconButton icon={X} label="Dismiss" onClick={() => dismiss(shown)} />
        </div>
      ))}
    </section>
  );
}

function add(shown: Toast): void {
  const others = useToasts.getState().filter(({ message }) => message !== shown.message);
  useToasts.setState([...others, shown].slice(-MAX_TOASTS), true);
}

function dismiss(shown: Toast): void {
  useToasts.setState((toasts) => toasts.filter((other) => other !== shown), true);
}
