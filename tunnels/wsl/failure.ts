import { type ErrorCode, VibexError } from "#protocol/errors.ts";

/** wsl.exe translates its messages, but not the error identifier that follows them. */
const codeOfIdentifier = new Map<string, ErrorCode>([
  ["WSL_E_DISTRO_NOT_FOUND", "wsl_distro_not_found"],
  ["WSL_E_USER_NOT_FOUND", "wsl_user_not_found"],
  ["WSL_E_WSL_OPTIONAL_COMPONENT_REQUIRED", "wsl_missing"],
  ["0x8007019e", "wsl_missing"],
  ["WSL_E_VIRTUAL_MACHINE_PLATFORM_REQUIRED", "wsl_virtualization_off"],
  ["HCS_E_HYPERV_NOT_INSTALLED", "wsl_virtualization_off"],
  ["HCS_E_SERVICE_NOT_AVAILABLE", "wsl_virtualization_off"],
  ["0x80370102", "wsl_virtualization_off"],
  ["ERROR_ACCESS_DISABLED_BY_POLICY", "wsl_blocked"],
  ["WSL_E_WSL1_DISABLED", "wsl_blocked"],
  ["WSL_E_LOCAL_SYSTEM_NOT_SUPPORTED", "wsl_blocked"],
  ["HCS_E_CONNECTION_TIMEOUT", "wsl_hung"],
  ["WSAETIMEDOUT", "wsl_hung"],
  ["WSL_E_VM_CRASHED", "wsl_hung"],
  ["0x80080005", "wsl_hung"],
  ["WSL_E_DISK_CORRUPTED", "wsl_disk"],
  ["ERROR_DISK_FULL", "wsl_disk"],
  ["ERROR_SHARING_VIOLATION", "wsl_disk"],
]);

/** Turns the output of a failed wsl.exe into an error. The output is kept as the detail, in the user's language. */
export function wslFailure(text: string): VibexError {
  const codes = text.match(/\w+/g)?.map((word) => codeOfIdentifier.get(word));
  return new VibexError(codes?.findLast(Boolean) ?? "wsl_failed", undefined, { detail: text.trim() });
}
