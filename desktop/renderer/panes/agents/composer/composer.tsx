import { ArrowUp, ImagePlus, Square, X } from "lucide-react";
import { type KeyboardEvent, useId, useLayoutEffect, useRef, useState } from "react";
import type { Image } from "#protocol/agents/items.ts";
import type { AgentDetails, AgentSession } from "#protocol/contract/agents.ts";
import { call } from "../../../bridge/remote.ts";
import { IconButton, Spinner } from "../../../ui/button.tsx";
import { attempt } from "../../../ui/toast.tsx";
import type { TabProps } from "../../../workbench/extension.ts";
import { useTabFocus } from "../../../workbench/use-tab-focus.ts";
import { currentDraft, draftKey, setDraft, useDraft } from "../../common/drafts.ts";
import { hasProcess, isInTurn } from "../sessions.ts";
import { imageDataUrl } from "../timeline/timeline-image.tsx";
import { IMAGE_TYPES, readImages } from "./read-images.ts";
import { SessionControls } from "./session-controls.tsx";
import { type Suggestion, SuggestionList, useSuggestions } from "./suggestions.tsx";

interface PromptDraft {
  readonly text: string;
  /** Files picked from the suggestions. Each is sent with the prompt only if the text still mentions it. */
  readonly files: readonly string[];
}

interface ComposerProps extends TabProps {
  session: AgentSession;
  details: AgentDetails | undefined;
  online: boolean;
  onSent: () => void;
}

export function Composer(props: ComposerProps) {
  const { workspaceRef, session, details, online, onSent } = props;
  const { host } = workspaceRef;
  const agent = session.id;
  const [promptKey, imagesKey] = [draftKey(workspaceRef, "prompt", agent), draftKey(workspaceRef, "images", agent)];
  const draft = useDraft<PromptDraft>(promptKey);
  const { text, files } = draft ?? { text: "", files: [] };
  const images = useDraft<readonly Image[]>(imagesKey) ?? [];
  const input = useRef<HTMLTextAreaElement>(null);
  const fileInput = useRef<HTMLInputElement>(null);
  const listId = useId();
  const [caret, setCaret] = useState(0);
  const [sending, setSending] = useState(false);
  const suggestions = useSuggestions(workspaceRef, text.slice(0, caret), details?.commands ?? []);
  useTabFocus(props, draft === undefined ? undefined : () => input.current?.focus());
  const caretAfterEdit = useRef<number>(undefined);
  useLayoutEffect(() => {
    if (caretAfterEdit.current !== undefined)
      input.current?.setSelectionRange(caretAfterEdit.current, caretAfterEdit.current);
    caretAfterEdit.current = undefined;
  });

  const write = (next: PromptDraft) => setDraft(promptKey, next.text ? next : null);
  const setImages = (next: readonly Image[]) => setDraft(imagesKey, next.length > 0 ? next : null);
  const attached = () => currentDraft<readonly Image[]>(imagesKey) ?? [];
  const attach = (chosen: readonly File[]) =>
    attempt(async () => {
      const added = await readImages(chosen, attached().length, details?.takesImages === true);
      setImages([...attached(), ...added]);
    });
  const accept = ({ insert, file }: Suggestion) => {
    const start = `${text.slice(0, suggestions.from)}${insert} `;
    write({ text: start + text.slice(caret), files: file ? [...new Set([...files, file])] : files });
    caretAfterEdit.current = start.length;
    setCaret(start.length);
  };

  const hasContent = text.trim() !== "" || images.length > 0;
  const canSend = hasContent && online && !sending && hasProcess(session) && session.state !== "signed-out";
  const send = async () => {
    if (!canSend) return;
    setSending(true);
    const prompt = {
      agent,
      text: text.trim(),
      files: files.filter((path) => mentions(text, path)),
      images: [...images],
    };
    await call(host, "agent.prompt", prompt).finally(() => setSending(false));
    // Clear the draft only after the host has accepted the prompt, and keep anything that was typed in the meantime.
    const now = currentDraft<PromptDraft>(promptKey);
    if (now?.text.startsWith(text)) write({ ...now, text: now.text.slice(text.length) });
    setImages(attached().filter((image) => !images.includes(image)));
    onSent();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.nativeEvent.isComposing || event.shiftKey) return;
    if (suggestions.handleKey(event.key, accept)) event.preventDefault();
    else if (event.key === "Enter") {
      event.preventDefault();
      attempt(send);
    }
  };

  const placeholder = isInTurn(session) ? "Queue another prompt" : "Write a prompt. @ for files, / for commands";
  const isOpen = suggestions.items.length > 0;
  return (
    <>
      {details && details.queue.length > 0 && (
        <ul className="queue" aria-label="Queued prompts">
          {details.queue.map(({ prompt, text: queued }) => (
            <li key={prompt} className="row">
              <span className="faint">Queued</span>
              <span className="grow truncate">{queued}</span>
              <IconButton
                icon={X}
                label="Take back"
                onClick={() => attempt(() => call(host, "agent.cancel", { agent, prompt }))}
              />
            </li>
          ))}
        </ul>
      )}
      <div
        className="composer"
        onDrop={({ dataTransfer }) => dataTransfer.files.length > 0 && attach([...dataTransfer.files])}
      >
        {isOpen && <SuggestionList id={listId} {...suggestions} onPick={accept} />}
        {images.length > 0 && (
          <div className="row composer-images">
            {images.map((image, index) => (
              <span key={index}>
                <img src={imageDataUrl(image)} alt={`Attachment ${index + 1}`} />
                <IconButton icon={X} label="Remove image" onClick={() => setImages(images.toSpliced(index, 1))} />
              </span>
            ))}
          </div>
        )}
        <textarea
          ref={input}
          rows={1}
          aria-label="Prompt"
          aria-autocomplete="list"
          aria-controls={isOpen ? listId : undefined}
          aria-activedescendant={isOpen ? `${listId}-${suggestions.index}` : undefined}
          placeholder={online ? placeholder : "Not connected. What you type is kept."}
          value={text}
          readOnly={draft === undefined}
          onChange={({ target }) => {
            write({ text: target.value, files });
            setCaret(target.selectionStart);
          }}
          onSelect={({ currentTarget }) => setCaret(currentTarget.selectionStart)}
          onKeyDown={onKeyDown}
          onPaste={({ clipboardData }) =>
            clipboardData.files.length > 0 && !clipboardData.getData("text/plain") && attach([...clipboardData.files])
          }
        />
        <div className="composer-bar">
          <SessionControls {...{ host, session, details }} disabled={!online} />
          <input
            ref={fileInput}
            type="file"
            hidden
            multiple
            accept={IMAGE_TYPES.join()}
            onChange={({ target }) => {
              attach([...(target.files ?? [])]);
              target.value = "";
            }}
          />
          {details?.takesImages && (
            <IconButton icon={ImagePlus} label="Attach an image" onClick={() => fileInput.current?.click()} />
          )}
          {sending && <Spinner />}
          {isInTurn(session) && (
            <IconButton
              icon={Square}
              label="Stop"
              className="stop"
              disabled={!online}
              onClick={() => attempt(() => call(host, "agent.cancel", { agent }))}
            />
          )}
          <IconButton
            icon={ArrowUp}
            label="Send"
            keys="Enter"
            className="send"
            disabled={!canSend}
            onClick={() => attempt(send)}
          />
        </div>
      </div>
    </>
  );
}

/** Matches whole paths only: a text with `@a.tsx` does not mention `a.ts`. */
function mentions(text: string, path: string): boolean {
  return text.split(`@${path}`).some((rest, index) => index > 0 && !/^[.-]?[\w/]/.test(rest));
}
