import type { ErrorTable } from "./kind.ts";

export const upkeepErrors = {
  device_not_found: {
    meaning: "No paired device has that name or id.",
    next: "See `vibex device list`.",
  },
  device_ambiguous: {
    meaning: "Several devices have that name.",
    next: "Use the id that `vibex device list` shows.",
  },
  device_changed: {
    meaning: "This device has paired again at another level, so its connections were closed.",
    next: "Connect again.",
    retryable: true,
  },
  backup_invalid: {
    meaning: "The backup is damaged, or the file is not a backup.",
    next: "Use another copy of it, or another backup. Nothing was changed.",
  },
  backup_too_large: {
    meaning: "A backup may have 512 MiB at most.",
    next: "Check that it is the right file. To make backups smaller, delete old sessions with `vibex agent delete`.",
  },
  output_exists: {
    meaning: "The file to be written is already there, and has been left as it is.",
    next: "Choose another name, or add --force to replace it.",
  },
} satisfies ErrorTable;
