export const IS_MAC = navigator.userAgent.includes("Macintosh");

const NAMES: Readonly<Record<string, string>> = {
  ...(IS_MAC ? { $mod: "⌘", Control: "⌃", Alt: "⌥", Shift: "⇧" } : { $mod: "Ctrl", Control: "Ctrl" }),
  Backquote: "`",
  Backslash: "\\",
  BracketLeft: "[",
  BracketRight: "]",
  Comma: ",",
  Minus: "-",
  Equal: "=",
  Enter: "↵",
  Escape: "Esc",
};

/** Shows a shortcut given in tinykeys syntax, such as `$mod+Shift+P`. */
export function Keys({ keys }: { keys: string }) {
  return (
    <span className="keys" aria-hidden>
      {keys.split("+").map((key) => (
        <kbd key={key}>{NAMES[key] ?? key.replace(/^(Key|Digit)/, "")}</kbd>
      ))}
    </span>
  );
}
