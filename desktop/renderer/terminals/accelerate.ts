import type { Terminal } from "@xterm/xterm";

let hasGpu: boolean | undefined;

/**
 * Gives the function that has a terminal drawn by WebGL, unless it already is. A browser takes contexts back once a
 * page has many, and that terminal is then drawn as text until the function is called again.
 */
export function accelerate(xterm: Terminal): () => void {
  let isOn = false;
  const turnOn = async () => {
    const { WebglAddon } = await import("@xterm/addon-webgl");
    if (!xterm.element?.isConnected) return;
    const addon = new WebglAddon();
    addon.onContextLoss(() => {
      addon.dispose();
      isOn = false;
    });
    xterm.loadAddon(addon);
  };
  return () => {
    hasGpu ??= findGpu();
    if (isOn || !hasGpu) return;
    isOn = true;
    turnOn().catch(() => (hasGpu = false));
  };
}

/** WebGL that is done in software is slower than text, and Chromium does not always own up to it as a caveat. */
function findGpu(): boolean {
  const context = document.createElement("canvas").getContext("webgl2", { failIfMajorPerformanceCaveat: true });
  if (!context) return false;
  const name = context.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? context.RENDERER;
  const isSoftware = /swiftshader|llvmpipe|basic render/i.test(String(context.getParameter(name)));
  context.getExtension("WEBGL_lose_context")?.loseContext();
  return !isSoftware;
}
