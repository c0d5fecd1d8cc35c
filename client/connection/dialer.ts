import type { Welcome } from "#protocol/contract/runtime.ts";
import type { VibexError } from "#protocol/errors.ts";
import type { ReportProgress } from "./progress.ts";
import type { Credentials, OpenTransport, Session } from "./session.ts";

/** One way of reaching a server, such as an SSH login or a WebSocket address. A `Connection` decides when to use it. */
export interface Dialer extends AsyncDisposable {
  /** Reaches the server and calls `attempt.greet`. It may greet again if that fails, as after starting the server. */
  dial(attempt: Attempt): Promise<Dialed>;
  /** Told why an attempt or a session has ended, before the next attempt. */
  willRetry?(error: VibexError): void;
}

export interface Attempt {
  /** True until the first welcome. The user asked for such an attempt, so it may install or upgrade the server. */
  readonly isFirst: boolean;
  readonly signal: AbortSignal;
  readonly report: ReportProgress;
  /** Does the hello, within a time limit. */
  greet(greeting: Greeting): Promise<Greeted>;
}

export interface Greeting extends Credentials {
  /**
   * Opens the way to the server, and returns a function that opens a transport on it. The signal aborts on a timeout.
   */
  reach(signal: AbortSignal): OpenTransport | Promise<OpenTransport>;
  /** Gets the session before anyone else does, a round trip before the welcome. */
  readonly onSession?: (session: Session) => void;
}

export interface Greeted {
  readonly session: Session;
  readonly welcome: Welcome;
}

export interface Dialed extends Greeted {
  /** How the server was reached, in a few words for a log. */
  readonly via: string;
}
