const MIB = 1024 * 1024;

/** The largest file that is read or saved as text. Bytes have no limit. */
export const MAX_TEXT_BYTES = 8 * MIB;
export const MAX_FOLDER_ENTRIES = 200_000;
/** Paths that one client may watch in one workspace. */
export const MAX_WATCHED_PATHS = 1000;
/** Files that fuzzy find knows of in one workspace. */
export const MAX_INDEXED_FILES = 500_000;
export const MAX_SEARCH_MATCHES = 1_000_000;
/** A pasted or dropped file. `cp` has no limit. */
export const MAX_UPLOAD_BYTES = 1024 * MIB;
export const UPLOAD_RETENTION_DAYS = 7;
