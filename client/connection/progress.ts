/** The steps of connecting, in order. A known host goes from `login` straight to `tunnel`. */
export const STEPS = ["resolve", "login", "probe", "upload", "install", "start", "tunnel", "pair", "attach"] as const;
export type Step = (typeof STEPS)[number];

export interface Progress {
  readonly step: Step;
  /** What is being done within the step, such as the layer being sent. */
  readonly detail?: string;
  readonly bytes?: { readonly done: number; readonly total: number };
}

export type ReportProgress = (progress: Progress) => void;

export const STEP_LABELS: Readonly<Record<Step, string>> = {
  resolve: "Reading the settings",
  login: "Logging in",
  probe: "Probing the host",
  upload: "Uploading",
  install: "Installing",
  start: "Starting the server",
  tunnel: "Opening the tunnel",
  pair: "Pairing",
  attach: "Attaching",
};
