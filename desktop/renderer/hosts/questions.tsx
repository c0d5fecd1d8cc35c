import { useState } from "react";
import type { Question } from "#desktop/bridge/views.ts";
import { useAppState } from "../bridge/app-state.ts";
import { bridge } from "../bridge/connection.ts";
import { usePreferences } from "../settings/preferences.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { Field, Input } from "../ui/form.tsx";
import { Output } from "../ui/states.tsx";
import { attempt } from "../ui/toast.tsx";
import { shownWorkspace } from "../workbench/navigation.ts";
import { hostName } from "./host-display.tsx";

/** Shows the prompts that connections raise (host keys, passwords, confirmations), one at a time. */
export function Questions() {
  const question = useAppState(({ questions }) => questions[0]);
  return question && <QuestionDialog key={question.id} question={question} />;
}

function QuestionDialog({ question }: { question: Question }) {
  const [text, setText] = useState("");
  const host = useAppState(({ hosts }) => hosts.find(({ id }) => id === question.target));
  const notices = host?.notices.join("\n");
  const shown = usePreferences(({ route }) => shownWorkspace(route)?.host);
  // The dialog may interrupt typing in a workspace, unless the shown workspace is itself waiting for this answer.
  const mayInterruptTyping =
    shown === question.target ? host?.phase !== "connecting" : shown !== undefined || host?.phase === "reconnecting";
  const answer = (given: string | null) => bridge().call("question.answer", { id: question.id, answer: given });
  const dialogProps = { onClose: () => attempt(() => answer(null)), onSubmit: () => answer(text), mayInterruptTyping };
  if (question.type === "confirm") {
    return (
      <FormDialog
        title={hostName(question.host)}
        description={question.text}
        action="Go ahead"
        danger
        {...dialogProps}
      />
    );
  }
  if (question.type === "host-key") {
    return (
      <FormDialog
        title={`Trust this key to reach ${question.target}?`}
        description="This computer has not seen it before. Go on only if this fingerprint is the host's own."
        action="Trust and connect"
        className="fingerprint"
        {...dialogProps}
      >
        <div className="field">
          <span className="faint small">
            {question.keyType} key of {question.host}
          </span>
          <p className="output mono">{question.fingerprint}</p>
        </div>
      </FormDialog>
    );
  }
  const lines = question.prompt.trim().split("\n");
  return (
    <FormDialog
      title={`Log in to ${question.host}`}
      description={lines.slice(0, -1).join("\n")}
      action="Log in"
      {...dialogProps}
    >
      <Field label={lines.at(-1)?.replace(/:$/, "") || "Answer"}>
        <Input
          type={question.secret ? "password" : "text"}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      </Field>
      {notices && <Output label="Messages from the host">{notices}</Output>}
    </FormDialog>
  );
}
