import { contextBridge, ipcRenderer } from "electron";
import type { ElectronShell } from "#desktop/bridge/shell.ts";
import { BRIDGE_CHANNEL, COMMAND_CHANNEL, RAISE_CHANNEL } from "./channels.ts";

const shell: ElectronShell = {
  connect(onFrame) {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data }: MessageEvent<string | Uint8Array>) => onFrame(data);
    ipcRenderer.postMessage(BRIDGE_CHANNEL, null, [port2]);
    return (frame) => port1.postMessage(frame);
  },
  onCommand(run) {
    ipcRenderer.on(COMMAND_CHANNEL, (_event, id: string) => run(id));
  },
  raise: () => ipcRenderer.send(RAISE_CHANNEL),
};

contextBridge.exposeInMainWorld("vibexShell", shell);
