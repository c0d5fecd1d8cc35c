import "@xterm/xterm/css/xterm.css";
import "./terminal.css";
import { ClipboardPaste, CloudOff, Copy, Eraser, Eye, Scaling, Search, Upload } from "lucide-react";
import { type SyntheticEvent, useEffect, useEffectEvent, useRef, useState } from "react";
import { quote } from "shlex";
import type { TerminalSize } from "#protocol/contract/terminals.ts";
import { useAppState, useEntity, useOnline } from "../bridge/app-state.ts";
import { uploadFile } from "../bridge/upload.ts";
import { useTask } from "../bridge/use-task.ts";
import { useIsDark, usePreferences } from "../settings/preferences.ts";
import { adviceFor } from "../ui/advice.ts";
import { Button } from "../ui/button.tsx";
import { IS_MAC } from "../ui/keys.tsx";
import { ContextMenu, type MenuEntry } from "../ui/menu.tsx";
import { Banner, WithCode } from "../ui/states.tsx";
import { attempt } from "../ui/toast.tsx";
import type { TabProps } from "../workbench/extension.ts";
import { useTabFocus } from "../workbench/use-tab-focus.ts";
import { DARK, LIGHT } from "./colours.ts";
import { EndBanner } from "./end-banner.tsx";
import { FindBar } from "./find-bar.tsx";
import { openTerminalLink } from "./links.ts";
import { Screen } from "./screen.ts";

// xterm.js measures its cells only once, so load the font first.
await document.fonts.load('13px "JetBrains Mono Variable"').catch(() => {});

/** Ctrl-C, Ctrl-V and Ctrl-F belong to the shell, so the shortcuts also need Shift. A Mac uses the Command key. */
const MODIFIERS = IS_MAC ? "$mod" : "$mod+Shift";

export default function TerminalView(props: TabProps) {
  const { workspaceRef, tab, visible } = props;
  const { host } = workspaceRef;
  const terminal = useEntity(host, "terminals", tab.key);
  const online = useOnline(host);
  const [foreignSize, setForeignSize] = useState<TerminalSize>();
  const [finding, setFinding] = useState(0);
  const [uploading, setUploading] = useState<string>();
  const { parent, screen } = useScreen(host, setForeignSize);
  const hasConnection = useAppState(({ hosts }) =>
    hosts.some(({ id, phase }) => id === host && (phase === "ready" || phase === "reconnecting")),
  );
  const onlyWatches = useAppState(({ hosts }) => hosts.some((view) => view.id === host && view.onlyWatches));
  const generation = screen && hasConnection ? terminal?.generation : undefined;
  const { error, reload } = useTask(tab.key, generation, async (signal) => screen?.show(host, tab.key, signal));
  useTabFocus(props, screen && (() => screen.xterm.focus()));
  useEffect(() => {
    if (visible) screen?.revealed();
  }, [screen, visible]);

  const copy = () => navigator.clipboard.writeText(screen?.xterm.getSelection() ?? "");
  const find = () => setFinding((count) => count + 1);
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (event.altKey || !(IS_MAC ? event.metaKey : event.ctrlKey && event.shiftKey)) return true;
    const action = { c: copy, f: find }[event.key.toLowerCase()];
    if (!action) return true;
    event.preventDefault();
    if (event.type === "keydown") attempt(action);
    return false;
  });
  useEffect(() => screen?.xterm.attachCustomKeyEventHandler((event) => onKey(event)), [screen]);

  const receive = (event: SyntheticEvent, { files }: DataTransfer) => {
    if (files.length === 0) return;
    event.preventDefault();
    event.stopPropagation();
    const upload = async (all: File[]) => {
      for (const file of all) {
        const report = (fraction: number) => setUploading(`Uploading ${file.name}… ${Math.round(fraction * 100)}%`);
        screen?.xterm.paste(`${quote(await uploadFile(host, file, report))} `);
      }
      screen?.xterm.focus();
    };
    attempt(() => upload([...files]).finally(() => setUploading(undefined)));
  };
  const paste = async () => screen?.xterm.paste(await navigator.clipboard.readText());
  const menu = (): MenuEntry[] => [
    { label: "Copy", icon: Copy, keys: `${MODIFIERS}+C`, disabled: !screen?.xterm.hasSelection(), run: copy },
    { label: "Paste", icon: ClipboardPaste, keys: `${MODIFIERS}+V`, run: paste },
    { label: "Find", icon: Search, keys: `${MODIFIERS}+F`, run: find },
    "separator",
    { label: "Reset the display", icon: Eraser, run: () => screen?.resetModes() },
  ];

  const isRunning = terminal?.state === "running";
  return (
    <div className="terminal-view column fill" data-dimmed={!online || terminal?.state === "stale"}>
      <ContextMenu items={menu}>
        <div
          className="terminal-frame grow"
          onPasteCapture={(event) =>
            event.clipboardData.types.includes("text/plain") || receive(event, event.clipboardData)
          }
          onDrop={(event) => receive(event, event.dataTransfer)}
        >
          <div ref={parent} className="fill" />
        </div>
      </ContextMenu>
      {screen && finding > 0 && <FindBar screen={screen} request={finding} close={() => setFinding(0)} />}
      <div className="terminal-notes">
        {!online && isRunning && (
          <Banner tone="warning" icon={CloudOff}>
            Offline{hasConnection && <span className="when-focused">. What you type is sent later.</span>}
          </Banner>
        )}
        {online && isRunning && foreignSize && !onlyWatches && (
          <Banner icon={Scaling} actions={<Button onClick={() => screen?.takeOver()}>Take over</Button>}>
            Sized {foreignSize.cols}×{foreignSize.rows} by another viewer
          </Banner>
        )}
        {online && isRunning && onlyWatches && <Banner icon={Eye}>This device may only watch</Banner>}
        {uploading && <Banner icon={Upload}>{uploading}</Banner>}
      </div>
      {online && isRunning && error && (
        <Banner tone="danger" actions={<Button onClick={reload}>Try again</Button>}>
          {error.message} <WithCode text={adviceFor(error)} />
        </Banner>
      )}
      {terminal && <EndBanner workspaceRef={workspaceRef} tab={tab} terminal={terminal} />}
    </div>
  );
}

function useScreen(host: string, onForeignSize: (size: TerminalSize | undefined) => void) {
  const parent = useRef<HTMLDivElement>(null);
  const [screen, setScreen] = useState<Screen>();
  const theme = useIsDark() ? DARK : LIGHT;
  const fontSize = usePreferences(({ codeSize }) => codeSize);
  const screenReaderMode = usePreferences(({ screenReader }) => screenReader);
  const options = useEffectEvent(() => ({ theme, fontSize, screenReaderMode }));
  useEffect(() => {
    if (!parent.current) return;
    const onLink = (_: MouseEvent, link: string) => attempt(() => openTerminalLink(host, link));
    const made = new Screen(parent.current, options(), { onForeignSize, onLink });
    setScreen(made);
    return () => made.dispose();
  }, [host, onForeignSize]);
  useEffect(() => {
    if (!screen) return;
    screen.xterm.options = options();
    screen.fit();
  }, [screen, theme, fontSize, screenReaderMode]);
  return { parent, screen };
}
