// The target functions that the app may use. It only names hosts with them, and leaves opening links to the
// orchestrator.
export { parseTarget } from "#tunnels/providers.ts";
export type { Target } from "#tunnels/target.ts";
