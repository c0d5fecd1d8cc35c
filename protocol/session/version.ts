export interface ProtocolRange {
  readonly min: number;
  readonly max: number;
}

/** The revisions of Remote v2 that this build speaks. The range decides compatibility, never the release number. */
export const PROTOCOL_RANGE: ProtocolRange = { min: 1, max: 1 };

/** The newest revision that both sides speak, if there is one. */
export function negotiate(ours: ProtocolRange, theirs: ProtocolRange): number | undefined {
  const revision = Math.min(ours.max, theirs.max);
  return revision >= Math.max(ours.min, theirs.min) ? revision : undefined;
}
