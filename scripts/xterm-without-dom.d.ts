// xterm's add-ons take their types from the browser package, which would bring the DOM into code that runs on Node.
export * from "@xterm/headless";
