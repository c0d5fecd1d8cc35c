import type { ErrorTable } from "./kind.ts";

export const agentErrors = {
  agent_not_found: {
    meaning: "No agent session has that name or id.",
    next: "See `vibex agent list`.",
  },
  agent_exists: {
    meaning: "An agent session already has that name.",
    next: "Choose another name, or remove the old session with `vibex agent delete`.",
  },
  agent_not_installed: {
    meaning: "The agent's program is not on the user's PATH on the host.",
    next: "Install it on the host. `vibex agent preset list` shows how.",
  },
  agent_signed_out: {
    meaning: "The agent is installed, and is not signed in.",
    next: "Run `vibex agent login`, or give its preset a provider profile that has a key.",
  },
  agent_exited: {
    meaning: "The agent's process ended by itself.",
    next: "Read what it printed. `vibex agent resume` starts it again.",
  },
  agent_stale: {
    meaning: "The agent's process was lost, as happens when the host restarts.",
    next: "Run `vibex agent resume`. No prompt is sent again unless you send it.",
  },
  agent_closed: {
    meaning: "The agent session is closed.",
    next: "Run `vibex agent resume`, or start another with `vibex agent new`.",
  },
  agent_unresponsive: {
    meaning: "The agent did not answer in time.",
    next: "Check that its command speaks ACP on stdin and stdout. If it is only slow, raise `--patience`.",
  },
  agent_flooded: {
    meaning: "The agent wrote more than one message or one turn may hold, and was ended.",
    next: "Run `vibex agent resume`, and ask for less at once.",
  },
  agent_failed: {
    meaning: "The agent answered with an error.",
    next: "Read what it printed, and check its model, key and settings.",
  },
  agent_empty_turn: {
    meaning: "The agent ended its turn without saying or doing anything.",
    next: "Some agents do this when their model fails. Check its model, key and quota.",
  },
  agent_unsupported: {
    meaning: "The agent cannot do that.",
    next: "Update the agent, or use another.",
  },
  agent_needs_full_access: {
    meaning: "The agent would act without asking, which only full access allows.",
    next: "Give the session full access with `--access full`.",
  },
  agent_limit: {
    meaning: "Too many agents are running, or too many prompts are queued.",
    next: "Close a session, or wait for the queue to shorten.",
  },
  request_answered: {
    meaning: "The request is not waiting: it was answered or withdrawn.",
    next: "See `vibex agent log`.",
  },
  preset_not_found: {
    meaning: "No preset has that name.",
    next: "See `vibex agent preset list`. To run a command, put it after `--`.",
  },
  provider_not_found: {
    meaning: "No provider profile has that name.",
    next: "See `vibex agent provider list`.",
  },
  agent_settings_damaged: {
    meaning: "The file of presets and provider profiles cannot be read.",
    next: "Correct that file on the host, or delete it and add them again.",
  },
} satisfies ErrorTable;
