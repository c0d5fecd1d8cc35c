import type { Welcome } from "#protocol/contract/runtime.ts";
import type { VibexError } from "#protocol/errors.ts";
import type { ReportProgress } from "./progress.ts";
import type { Credentials, OpenTransport, Session } from "./session.ts";

/** One way of reaching a server, such as an SSH login or a WebSocket address. A `Connection` decides when to use it. */
export interface Dialer extends AsyncDisposable {
  /** Reaches the server and calls `attempt.greet`. It may greet again if that fails, as after starting the server. */
  dial(attempt: Attempt): Promise<Dialed>;
  /** Called before each retry, with the reason why the previous attempt or session ended. */
  willRetry?(error: VibexError): void;
}

export interface Attempt {
  /** True until the first welcome. The user asked for such an attempt, so it may install or upgrade the server. */
  readonly isFirst: boolean;
  readonly signal: AbortSignal;
  readonly report: ReportProgress;
  /** Runs the hello handshake, within a time limit. */
  greet(greeting: Greeting): Promise<Greeted>;
}

export interface Greeting extends Credentials {
  /**
   * Connects to the server, and returns a function that opens a transport on that connection. The signal aborts on a
   * timeout, or when the `Connection` is closed.
   */
  reach(signal: AbortSignal): OpenTransport | Promise<OpenTransport>;
  /** Called with the new session before the `session` event, one round trip before the welcome arrives. */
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
