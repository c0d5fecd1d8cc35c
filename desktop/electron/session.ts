import { protocol, session } from "electron";
import { readAsset } from "#desktop/host/assets.ts";

export const SCHEME = "vibex";
export const APP_URL = `${SCHEME}://app/`;

/** The network permissions let the page frame a forwarded port. */
const PERMISSIONS = new Set([
  "clipboard-read",
  "clipboard-sanitized-write",
  "notifications",
  "local-network-access",
  "loopback-network",
]);

/** Serves the page, and gives it the few permissions that it needs. A preview in a frame gets none. */
export function guardSession(): void {
  protocol.handle(SCHEME, async ({ url }) => {
    const asset = url.startsWith(APP_URL) ? await readAsset(new URL(url).pathname) : undefined;
    return asset ? new Response(asset.body, { headers: asset.headers }) : new Response(null, { status: 404 });
  });
  const allows = (permission: string, url: string) => PERMISSIONS.has(permission) && `${url}/`.startsWith(APP_URL);
  session.defaultSession.setPermissionCheckHandler((_contents, permission, origin) => allows(permission, origin));
  session.defaultSession.setPermissionRequestHandler((_contents, permission, answer, { requestingUrl }) =>
    answer(allows(permission, requestingUrl)),
  );
}
