import { useEffect, useRef, useState } from "react";
import { Serially } from "#protocol/async/serially.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { useEpoch } from "../../bridge/app-state.ts";
import { currentDraft, setDraft, useDraft } from "../common/drafts.ts";

/** A text and its revision on the host. In a draft, `revision` is the one that the edits are based on. */
export interface Version<Revision> {
  readonly text: string;
  readonly revision: Revision;
}

export interface DocumentSource<Revision> {
  readonly host: string;
  readonly draftKey: string;
  read(): Promise<Version<Revision> & { readonly writable?: boolean }>;
  write(version: Version<Revision>): Promise<{ readonly revision: Revision }>;
}

export interface EditedDocument {
  /** Undefined until there is something to show. */
  readonly text: string | undefined;
  readonly unsaved: boolean;
  readonly saving: boolean;
  readonly readOnly: boolean;
  /** Why the document could not be read. */
  readonly error: VibexError | undefined;
  /** The host's text, if it changed while there were unsaved edits. Undefined when there is no conflict. */
  readonly hostText: string | undefined;
  readonly reload: () => void;
  readonly edit: (text: string) => void;
  readonly discard: () => void;
  /**
   * Resolves to false on a conflict. `overwrite` replaces the version in `hostText`, but still fails if the host has an
   * even newer one.
   */
  readonly save: (overwrite?: boolean) => Promise<boolean>;
}

/**
 * Runs each document's reads and writes one at a time, so that a slow read never brings back text that a save has
 * replaced.
 */
export const documentQueue = new Serially();

/** Edits a text that is stored on a host. Edits are kept as a draft on this computer until they are saved. */
export function useDocument<Revision>(source: DocumentSource<Revision>): EditedDocument {
  const key = source.draftKey;
  const draft = useDraft<Version<Revision>>(key);
  const [saved, setSaved] = useState<Awaited<ReturnType<typeof source.read>>>();
  const [error, setError] = useState<VibexError>();
  const [saving, setSaving] = useState(false);
  const isReadQueued = useRef(false);
  const read = async () => {
    try {
      setSaved(await source.read());
      setError(undefined);
    } catch (thrown) {
      if (!hasCode(thrown, "host_not_connected", "connection_lost")) setError(VibexError.from(thrown));
    }
  };
  const reload = () => {
    if (isReadQueued.current) return;
    isReadQueued.current = true;
    void documentQueue.run(key, () => {
      isReadQueued.current = false;
      return read();
    });
  };
  const epoch = useEpoch(source.host);
  useEffect(() => {
    if (epoch !== undefined) reload();
  }, [epoch]);

  const draftMatchesHost =
    !saving && !error && draft?.text === saved?.text && saved?.revision !== null && Boolean(draft);
  useEffect(() => {
    if (draftMatchesHost && currentDraft(key) === draft) setDraft(key, null);
  }, [draftMatchesHost, draft, key]);

  const write = async (overwrite: boolean) => {
    const edited = currentDraft<Version<Revision>>(key);
    if (!edited) return true;
    try {
      const { revision } = await source.write(overwrite && saved ? { ...edited, revision: saved.revision } : edited);
      setSaved({ text: edited.text, revision });
      setError(undefined);
      markSaved(key, { text: edited.text, revision });
      return true;
    } catch (thrown) {
      if (!hasCode(thrown, "file_conflict", "notebook_conflict")) throw thrown;
      await read();
      return false;
    }
  };

  return {
    text: draft === undefined ? undefined : (draft?.text ?? (error ? undefined : saved?.text)),
    unsaved: Boolean(draft),
    saving,
    readOnly: saved?.writable === false,
    error,
    hostText: draft && saved && !draftMatchesHost && draft.revision !== saved.revision ? saved.text : undefined,
    reload,
    edit(text) {
      const base = currentDraft<Version<Revision>>(key) ?? saved;
      if (base) setDraft(key, { text, revision: base.revision });
    },
    discard: () => setDraft(key, null),
    save: (overwrite = false) =>
      documentQueue.run(key, () => {
        setSaving(true);
        return write(overwrite).finally(() => setSaving(false));
      }),
  };
}

/**
 * Removes a draft that has been saved. If the user typed more during the save, keeps that text as a draft of the new
 * revision.
 */
export function markSaved<Revision>(key: string, { text, revision }: Version<Revision>): void {
  const draft = currentDraft<Version<Revision>>(key);
  setDraft(key, draft && draft.text !== text ? { text: draft.text, revision } : null);
}
