import "./styles/base.css";
import "./styles/controls.css";
import "./styles/states.css";
import "./styles/overlays.css";
import { Unplug } from "lucide-react";
import { createRoot } from "react-dom/client";
import { VibexError } from "#protocol/errors.ts";
import { App } from "./app.tsx";
import { watchAppState } from "./bridge/app-state.ts";
import { bridge, openBridge } from "./bridge/connection.ts";
import { listenForCommands } from "./commands/keyboard.ts";
import { panes } from "./panes/index.ts";
import { loadPreferences } from "./settings/preferences.ts";
import { terminals } from "./terminals/index.tsx";
import { Empty, WithCode } from "./ui/states.tsx";
import { extensions } from "./workbench/extension.ts";

const root = createRoot(document.getElementById("app") ?? document.body);
extensions.push(terminals, ...panes);
// Without this, the browser would navigate to a file that is dropped outside a drop target.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
run().then(showDisconnected, (error: unknown) => showDisconnected(VibexError.from(error)));

/** Runs the app until the bridge closes, and returns the reason that it closed. */
async function run(): Promise<VibexError> {
  await openBridge();
  await Promise.all([watchAppState(), loadPreferences()]);
  listenForCommands();
  addEventListener("online", () => void bridge().call("hosts.wake", {}));
  root.render(<App />);
  return await bridge().closed;
}

function showDisconnected(error: VibexError): void {
  root.render(
    <main className="fill">
      <Empty icon={Unplug} title={error.message}>
        <WithCode text={error.next} />
      </Empty>
    </main>,
  );
}
