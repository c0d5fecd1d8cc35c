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

/** A browser closes its tab on Ctrl-W, which in a shell erases a word. All that a page can do is have it ask. */
function guardAgainstControlW(): void {
  let isHeld = false;
  for (const type of ["keydown", "keyup"] as const) {
    addEventListener(type, (event) => (isHeld = event.ctrlKey && isInTerminal(event)), { capture: true });
  }
  addEventListener("blur", () => (isHeld = false));
  addEventListener("beforeunload", (event) => isHeld && event.preventDefault());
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

/** Shells and editors need every plain Ctrl-letter for themselves, and Ctrl-Shift-F finds in the terminal. */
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
