import type { ErrorTable } from "./kind.ts";

export const transferErrors = {
  file_not_found: { meaning: "There is no such file or folder.", next: "Check the path." },
  file_exists: { meaning: "Something already has that name.", next: "Choose another name, or delete that first." },
  file_denied: {
    meaning: "The account may not read or change that file.",
    next: "Check its owner and mode, and those of its folder.",
  },
  file_wrong_kind: {
    meaning: "The path names a folder where a file is needed, the reverse, or something that is neither.",
    next: "Check the path.",
  },
  file_conflict: {
    meaning: "The file has changed since it was read, so nothing was written.",
    next: "Read it again, apply your changes again, and save with the new revision.",
  },
  file_not_text: {
    meaning: "The file is binary, or text in an encoding other than UTF-8.",
    next: "Edit it in a terminal, convert it with `iconv`, or move it with `vibex cp`.",
  },
  file_too_large: {
    meaning: "The file is too large to edit as text.",
    next: "Open it in a terminal, read a range with `vibex file read`, or move it with `vibex cp`.",
  },
  file_failed: {
    meaning: "The file system refused the operation.",
    next: "Check the path, and the disk that it is on.",
  },
  folder_not_empty: {
    meaning: "The folder has something in it.",
    next: "To delete it with all that it holds, add --recursive.",
  },
  outside_workspace: {
    meaning: "The path leads out of the workspace, by `..` or by a symbolic link.",
    next: "Use a path inside the workspace. `vibex cp` and terminals reach the whole host.",
  },
  search_invalid: {
    meaning: "The search pattern or a glob cannot be used.",
    next: "Correct it, or search for plain text.",
  },
  copy_incomplete: {
    meaning: "Some entries were not copied. All the others were.",
    next: "Deal with those listed, and copy them again.",
  },
  copy_corrupt: {
    meaning: "What arrived is not what was sent, so it was not stored.",
    next: "Copy again. If it keeps happening, check the memory and disks of both machines.",
  },
  copy_refused: {
    meaning: "The other side sent something that was not asked for, so the copy was stopped.",
    next: "Nothing was written outside the destination. Check the host before you trust its files.",
  },
  port_in_use: {
    meaning: "Another program listens on that local port.",
    next: "Name another local port, or none to have one chosen.",
  },
  port_closed: {
    meaning: "Nothing listens on that port of the host's loopback.",
    next: "Start the program, and see `vibex ports`. The forward stays open meanwhile.",
  },
} satisfies ErrorTable;
