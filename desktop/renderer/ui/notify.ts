/** Tells a user who is looking elsewhere, through the system. A browser shows it only once it has been allowed to. */
export function notify(title: string, body: string, onClick?: () => void): void {
  if (document.hasFocus() || Notification.permission !== "granted") return;
  new Notification(title, { body }).onclick = () => {
    window.focus();
    window.vibexShell?.raise();
    onClick?.();
  };
}
