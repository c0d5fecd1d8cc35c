import { matchKeybindingPress, parseKeybinding } from "tinykeys";
import { attempt } from "../ui/toast.tsx";
import { availableCommands } from "./registry.ts";

/** Runs commands from their shortcuts and from the native menu. */
export function listenForCommands(): void {
  window.vibexShell?.onCommand((id) => {
    const command = availableCommands().find((candidate) => candidate.id === id);
    if (command && !isDialogOpen()) attempt(command.run);
  });
  addEventListener("keydown", onKey, { capture: true });
  if (!window.vibexShell) guardAgainstControlW();
}

/**
 * Ctrl-W erases a word in a shell, but closes the tab in a browser. A page cannot prevent that, so make the browser ask
 * for confirmation.
 */
function guardAgainstControlW(): void {
  let isControlHeldInTerminal = false;
  for (const type of ["keydown", "keyup"] as const) {
    addEventListener(type, (event) => (isControlHeldInTerminal = event.ctrlKey && isInTerminal(event)), {
      capture: true,
    });
  }
  addEventListener("blur", () => (isControlHeldInTerminal = false));
  addEventListener("beforeunload", (event) => isControlHeldInTerminal && event.preventDefault());
}

function onKey(event: KeyboardEvent): void {
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  if (!hasModifier || event.isComposing || belongsToTerminal(event) || isDialogOpen()) return;
  const matches = (keys: string) => parseKeybinding(keys).every((press) => matchKeybindingPress(event, press));
  const command = availableCommands().find(({ keys }) => keys?.some(matches));
  if (!command) return;
  event.preventDefault();
  event.stopPropagation();
  attempt(command.run);
}

/**
 * In a terminal, every plain Ctrl-letter goes to the running program, and Ctrl-Shift-F opens the terminal's find bar.
 */
function belongsToTerminal(event: KeyboardEvent): boolean {
  const { ctrlKey, metaKey, shiftKey, altKey, key } = event;
  return isInTerminal(event) && ctrlKey && !metaKey && !altKey && (shiftKey ? /^f$/i : /^\p{L}$/u).test(key);
}

function isInTerminal({ target }: Event): boolean {
  return target instanceof Element && target.closest(".xterm") !== null;
}

function isDialogOpen(): boolean {
  return document.querySelector("[role=dialog]") !== null;
}
