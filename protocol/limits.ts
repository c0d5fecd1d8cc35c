const KIB = 1024;
const MIB = 1024 * KIB;

/** One WebSocket message. Anything larger travels in parts. */
export const MAX_FRAME_BYTES = 256 * KIB;
/** The most payload that we put in one frame. */
export const MAX_PIECE_BYTES = 128 * KIB;
/** One request, reply or stream item, once its parts are joined. */
export const MAX_ITEM_BYTES = 32 * MIB;
/** What a stream may hold unsent before it is closed as too slow. */
export const MAX_QUEUED_BYTES = 2 * MAX_ITEM_BYTES;
/** Calls that one connection may have unanswered. A client queues the rest. */
export const MAX_CALLS_IN_FLIGHT = 64;
export const MAX_STREAMS = 1024;

/** What may be sent on a new stream before its receiver has granted anything, so that opening costs no round trip. */
export const INITIAL_CREDIT_BYTES = 64 * KIB;
/** How much a receiver buffers unread, unless it asks for less. Enough for 300 Mbit/s at a 100 ms round trip. */
export const STREAM_WINDOW_BYTES = 4 * MIB;

/** A client with this many unconfirmed bytes gets no more events. It gets `resync_required` once it has caught up. */
export const MAX_EVENT_BACKLOG_BYTES = 20 * MIB;

/** The time that a client has to prove its identity after connecting. */
export const HELLO_TIMEOUT_MS = 10_000;
export const HEARTBEAT_INTERVAL_MS = 4_000;
/** A client closes the connection after this much silence following a heartbeat. */
export const HEARTBEAT_TIMEOUT_MS = 8_000;
/**
 * The server drops a client after this much silence. It is long because the server gains nothing by noticing sooner.
 */
export const CLIENT_SILENCE_TIMEOUT_MS = 60_000;

export const QUERY_DEADLINE_MS = 60_000;
/** Mutations run users' hooks and are costly to abandon, so they get longer. */
export const MUTATION_DEADLINE_MS = 15 * 60_000;

/** How long a call, or a command run by `exec`, waits for a lost connection to come back. */
export const OFFLINE_TIMEOUT_MS = 120_000;

export const SCROLLBACK_LINES = 10_000;
export const MAX_TERMINAL_COLUMNS = 1000;
export const MAX_TERMINAL_ROWS = 500;
