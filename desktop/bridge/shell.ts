/** The WebSocket of `vibex ui`. The session's secret travels as a second subprotocol, never as a cookie or in a URL. */
export const BRIDGE_PATH = "/bridge";
export const BRIDGE_PROTOCOL = "vibex-bridge";
/** Exchanges the token of a single-use link for the session's secret. */
export const SESSION_PATH = "/session";

/** All that Electron's preload gives the page. */
export interface ElectronShell {
  /** Opens the bridge, and returns a function that sends a frame on it. */
  connect(onFrame: (frame: string | Uint8Array) => void): (frame: string | Uint8Array) => void;
  /** Reports a command chosen from the native menu. */
  onCommand(run: (id: string) => void): void;
  /** Brings the window to the front. */
  raise(): void;
}
