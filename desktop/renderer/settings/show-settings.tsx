import { lazy } from "../ui/lazy.tsx";
import { showOverlay } from "../ui/overlays.tsx";

const SettingsDialog = lazy(() => import("./settings-dialog.tsx"));

/** Opens the settings, on the page with this id. */
export async function showSettings(page?: string): Promise<void> {
  await showOverlay((close) => <SettingsDialog page={page} close={close} />);
}
