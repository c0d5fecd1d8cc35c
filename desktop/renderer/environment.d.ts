declare module "*.css";

interface Window {
  /** Absent in a browser. */
  readonly vibexShell?: import("#desktop/bridge/shell.ts").ElectronShell;
}
