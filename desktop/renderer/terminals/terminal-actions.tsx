import { Pencil, RotateCw, Trash2 } from "lucide-react";
import type { Terminal } from "#protocol/contract/terminals.ts";
import { collectionOf, useAppState } from "../bridge/app-state.ts";
import { call } from "../bridge/remote.ts";
import { Button } from "../ui/button.tsx";
import { askText, confirm, FormDialog } from "../ui/dialog.tsx";
import type { MenuEntry } from "../ui/menu.tsx";
import { showOverlay } from "../ui/overlays.tsx";
import { attempt } from "../ui/toast.tsx";
import type { Tab, WorkspaceRef } from "../workbench/extension.ts";
import { type OpenOptions, openTab } from "../workbench/tabs.ts";

export function terminalTab({ id }: Terminal): Tab {
  return { kind: "terminal", key: id };
}

export async function newTerminal(workspaceRef: WorkspaceRef, options?: OpenOptions): Promise<void> {
  openTab(
    workspaceRef,
    terminalTab(await call(workspaceRef.host, "terminal.create", { workspace: workspaceRef.workspaceId })),
    options,
  );
}

/** The program that ending this terminal would interrupt. Undefined for a shell at its prompt. */
export function programOf({ state, command, foreground }: Terminal): string | undefined {
  return state === "running" ? (foreground ?? command?.[0]) : undefined;
}

/**
 * Closing a tab ends an idle terminal. For a busy one, the user chooses whether it keeps running. If the host is
 * offline or this device may only watch, the terminal always keeps running.
 */
export async function beforeClosingTab({ host }: WorkspaceRef, { key }: Tab): Promise<boolean> {
  const terminal = collectionOf(host, "terminals").find(({ id }) => id === key);
  const view = useAppState.getState().hosts.find(({ id }) => id === host);
  if (!terminal || view?.phase !== "ready" || view.onlyWatches) return true;
  const program = await fetchRunningProgram(host, terminal);
  const choice = program === undefined ? "end" : await askWhetherToEnd(program);
  if (choice === "end") attempt(() => call(host, "terminal.close", { terminal: key }));
  return choice !== undefined;
}

export function terminalMenu(host: string, terminal: Terminal): MenuEntry[] {
  const which = { terminal: terminal.id };
  const confirmThenCall = (action: string, method: "terminal.restart" | "terminal.close") => async () => {
    const program = await fetchRunningProgram(host, terminal);
    const question = { title: `${action} ${terminal.name}?`, description: `This ends ${program}.`, action };
    if (!program || (await confirm({ ...question, danger: true }))) await call(host, method, which);
  };
  const rename = () =>
    askText({
      title: "Rename terminal",
      label: "Name",
      initial: terminal.name,
      action: "Rename",
      submit: (name) => call(host, "terminal.rename", { ...which, name }),
    });
  return [
    { label: "Rename…", icon: Pencil, run: rename },
    { label: "Restart", icon: RotateCw, run: confirmThenCall("Restart", "terminal.restart") },
    { label: "End", icon: Trash2, danger: true, run: confirmThenCall("End", "terminal.close") },
  ];
}

/**
 * The terminal's record is updated only after output, so it can miss a program that has printed nothing.
 * `terminal.list` makes the host check again.
 */
async function fetchRunningProgram(host: string, { id, workspaceId }: Terminal): Promise<string | undefined> {
  const terminal = (await call(host, "terminal.list", { workspace: workspaceId })).find((listed) => listed.id === id);
  return terminal && programOf(terminal);
}

function askWhetherToEnd(program: string): Promise<"end" | "keep" | undefined> {
  return showOverlay<"end" | "keep">((close) => (
    <FormDialog
      title={`${program} is still running`}
      description="It can go on without a tab, and stays in the sidebar."
      action="End it"
      danger
      aside={<Button onClick={() => close("keep")}>Keep it running</Button>}
      onClose={() => close()}
      onSubmit={() => close("end")}
    />
  ));
}
