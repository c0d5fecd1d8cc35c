import { useEffect, useRef, useState } from "react";
import { Serially } from "#protocol/async/serially.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { useEpoch } from "../../bridge/app-state.ts";
import { currentDraft, setDraft, useDraft } from "../common/drafts.ts";

/** As a draft, its revision is the one that the editing began from. */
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
  /** Why it could not be read. */
  readonly error: VibexError | undefined;
  /** The host's text, where that has changed under unsaved text. */
  readonly theirs: string | undefined;
  readonly reload: () => void;
  readonly edit: (text: string) => void;
  readonly discard: () => void;
  /** False if the host's text has changed. `overwrite` replaces the one in `theirs`, and never a later one. */
  readonly save: (overwrite?: boolean) => Promise<boolean>;
}

/** A document's reads and writes take turns, so that a slow read never brings back what a save has replaced. */
export const turns = new Serially();

/** Text on a host, and the draft that is kept over it until it is saved. */
export function useDocument<Revision>(source: DocumentSource<Revision>): EditedDocument {
  const key = source.draftKey;
  const draft = useDraft<Version<Revision>>(key);
  const [saved, setSaved] = useState<Awaited<ReturnType<typeof source.read>>>();
  const [error, setError] = useState<VibexError>();
  const [saving, setSaving] = useState(false);
  const readWaits = useRef(false);
  const read = async () => {
    try {
      setSaved(await source.read());
      setError(undefined);
    } catch (thrown) {
      if (!hasCode(thrown, "host_not_connected", "connection_lost")) setError(VibexError.from(thrown));
    }
  };
  const reload = () => {
    if (readWaits.current) return;
    readWaits.current = true;
    void turns.run(key, () => {
      readWaits.current = false;
      return read();
    });
  };
  const epoch = useEpoch(source.host);
  useEffect(() => {
    if (epoch !== undefined) reload();
  }, [epoch]);

  const isNoChange = !saving && !error && draft?.text === saved?.text && saved?.revision !== null && Boolean(draft);
  useEffect(() => {
    if (isNoChange && currentDraft(key) === draft) setDraft(key, null);
  }, [isNoChange, draft, key]);

  const write = async (overwrite: boolean) => {
    const mine = currentDraft<Version<Revision>>(key);
    if (!mine) return true;
    try {
      const { revision } = await source.write(overwrite && saved ? { ...mine, revision: saved.revision } : mine);
      setSaved({ text: mine.text, revision });
      setError(undefined);
      markSaved(key, { text: mine.text, revision });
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
    theirs: draft && saved && !isNoChange && draft.revision !== saved.revision ? saved.text : undefined,
    reload,
    edit(text) {
      const base = currentDraft<Version<Revision>>(key) ?? saved;
      if (base) setDraft(key, { text, revision: base.revision });
    },
    discard: () => setDraft(key, null),
    save: (overwrite = false) =>
      turns.run(key, () => {
        setSaving(true);
        return write(overwrite).finally(() => setSaving(false));
      }),
  };
}

/** Drops the draft that the host now has. What was typed while it was on its way stays, as an edit of it. */
export function markSaved<Revision>(key: string, { text, revision }: Version<Revision>): void {
  const now = currentDraft<Version<Revision>>(key);
  setDraft(key, now && now.text !== text ? { text: now.text, revision } : null);
}
