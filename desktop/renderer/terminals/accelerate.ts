import type { Terminal } from "@xterm/xterm";

let hasGpu: boolean | undefined;

/**
 * Returns a function that switches the terminal to WebGL rendering, if it is not on already. A browser revokes WebGL
 * contexts when a page has too many. The terminal then uses the DOM renderer until the function is called again.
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

/**
 * Software WebGL is slower than the DOM renderer. `failIfMajorPerformanceCaveat` does not always detect it in Chromium,
 * so check the renderer's name too.
 */
function findGpu(): boolean {
  const context = document.createElement("canvas").getContext("webgl2", { failIfMajorPerformanceCaveat: true });
  if (!context) return false;
  const name = context.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? context.RENDERER;
  const isSoftware = /swiftshader|llvmpipe|basic render/i.test(String(context.getParameter(name)));
  context.getExtension("WEBGL_lose_context")?.loseContext();
  return !isSoftware;
}
