import { Dialog as Primitive } from "radix-ui";
import { type ReactNode, useState } from "react";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { Button } from "./button.tsx";
import { Field, Input } from "./form.tsx";
import { showOverlay } from "./overlays.tsx";
import { ErrorCard } from "./states.tsx";

export interface DialogProps {
  title: string;
  description?: ReactNode;
  onClose: () => void;
  className?: string;
  /**
   * Set if the dialog may open while the user is typing. No control is then focused until the user clicks or tabs to
   * one.
   */
  mayInterruptTyping?: boolean;
  children?: ReactNode;
}

export function Dialog({ title, description, onClose, className = "", mayInterruptTyping, children }: DialogProps) {
  return (
    <Primitive.Root open onOpenChange={onClose}>
      <Primitive.Portal>
        <Primitive.Overlay className="scrim" />
        <Primitive.Content
          className={`dialog ${className}`}
          {...(description ? {} : { "aria-describedby": undefined })}
          onOpenAutoFocus={(event) => {
            if (!mayInterruptTyping || !(event.currentTarget instanceof HTMLElement)) return;
            event.preventDefault();
            event.currentTarget.focus();
          }}
          onPointerDownOutside={(event) => event.preventDefault()}
        >
          <Primitive.Title className="dialog-title">{title}</Primitive.Title>
          {description && <Primitive.Description className="dialog-description">{description}</Primitive.Description>}
          {children}
        </Primitive.Content>
      </Primitive.Portal>
    </Primitive.Root>
  );
}

export interface FormDialogProps extends DialogProps {
  /** The label of the submit button. */
  action: string;
  danger?: boolean;
  disabled?: boolean;
  /** Must close the dialog on success. If it throws, the dialog shows the error and keeps its input. */
  onSubmit: () => unknown;
  /** Extra content at the start of the row of buttons. */
  aside?: ReactNode;
}

export function FormDialog({ action, danger, disabled, onSubmit, aside, children, ...dialog }: FormDialogProps) {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<VibexError>();
  const submit = () => {
    setBusy(true);
    setError(undefined);
    Promise.try(onSubmit)
      .catch((thrown: unknown) => hasCode(thrown, "cancelled") || setError(VibexError.from(thrown)))
      .finally(() => setBusy(false));
  };
  return (
    <Dialog {...dialog}>
      <form
        className="dialog-form"
        onSubmit={(event) => {
          event.preventDefault();
          if (!busy) submit();
        }}
      >
        {children}
        {error && <ErrorCard error={error} />}
        <div className="dialog-buttons">
          <div className="grow row">{aside}</div>
          <Button onClick={() => dialog.onClose()}>Cancel</Button>
          <Button type="submit" variant={danger ? "danger" : "primary"} busy={busy} disabled={disabled}>
            {action}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

type Question = Pick<FormDialogProps, "title" | "description" | "action" | "danger">;

export async function confirm(question: Question): Promise<boolean> {
  const answer = await showOverlay<boolean>((close) => (
    <FormDialog {...question} onClose={() => close(false)} onSubmit={() => close(true)} />
  ));
  return answer === true;
}

interface TextQuestion extends Question {
  label: string;
  initial?: string;
  /** Runs while the dialog is still open, so that the user can correct the text if this throws. */
  submit?: (text: string) => unknown;
}

/** Returns the trimmed text, or undefined if the user cancelled. */
export function askText(question: TextQuestion): Promise<string | undefined> {
  return showOverlay<string>((close) => <TextDialog {...question} close={close} />);
}

function TextDialog({ label, initial = "", submit, close, ...dialog }: TextQuestion & { close(text?: string): void }) {
  const [text, setText] = useState(initial);
  const finish = async () => {
    await submit?.(text.trim());
    close(text.trim());
  };
  return (
    <FormDialog {...dialog} disabled={!text.trim()} onClose={() => close()} onSubmit={finish}>
      <Field label={label}>
        <Input value={text} onChange={(event) => setText(event.target.value)} />
      </Field>
    </FormDialog>
  );
}
