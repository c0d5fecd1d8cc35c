/** Carries the port of a page's bridge to the main process. */
export const BRIDGE_CHANNEL = "bridge";
/** Carries the id of a command from the native menu to the page. */
export const COMMAND_CHANNEL = "command";
/** Asks for the window to be brought to the front, which a page cannot do itself. */
export const RAISE_CHANNEL = "raise";
