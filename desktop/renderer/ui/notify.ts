/** Shows a system notification if the window is not focused. In a browser, the user must have allowed notifications. */
export function notify(title: string, body: string, onClick?: () => void): void {
  if (document.hasFocus() || Notification.permission !== "granted") return;
  new Notification(title, { body }).onclick = () => {
    window.focus();
    window.vibexShell?.raise();
    onClick?.();
  };
}
