import { VibexError } from "#protocol/errors.ts";
import { defaultDistro, launchFailure } from "./distros.ts";
import { callWsl, execArguments, type WslTarget } from "./wsl-exe.ts";

const onDrive = /^[a-z]:([\\/]|$)/i;
const inDistro = /^[\\/]{2}wsl(?:\.localhost|\$)[\\/]+(?<distro>[^\\/]+)(?<rest>.*)$/is;

/** Converts a Windows path to the same location's path inside the distro. A Linux path is returned unchanged. */
export async function toDistroPath(given: string, target: WslTarget): Promise<string> {
  // Explorer's "Copy as path" adds the quotes, and some programs the prefix for long paths.
  const path = given
    .replace(/^"(.*)"$/s, "$1")
    .replace(/^\\\\\?\\UNC\\/i, "\\\\")
    .replace(/^\\\\\?\\/, "");
  const share = inDistro.exec(path)?.groups;
  if (!share && !onDrive.test(path)) {
    if (!path.startsWith("\\\\")) return given;
    throw new VibexError("wsl_path_outside", `${path} is on a network share.`, {
      next: "Mount the share in the distro and give its Linux path.",
    });
  }
  const distro = target.distro ?? (await defaultDistro());
  if (!share) return await convertWithWslpath(path.replace(/^.:$/, "$&\\"), distro, target.user);
  if (share.distro?.toLowerCase() === distro.toLowerCase()) return share.rest?.replace(/[\\/]+/g, "/") || "/";
  throw new VibexError("wsl_path_outside", `${path} is in the distro ${share.distro}, not in ${distro}.`, {
    next: `Use the target wsl:${share.distro} for that path.`,
  });
}

/** Only the distro knows where it mounts a drive: /mnt/c is just the default. */
async function convertWithWslpath(path: string, distro: string, user: string | undefined): Promise<string> {
  const result = await callWsl(execArguments(distro, user, ["wslpath", "-u", path]));
  if (!result.failed) return result.stdout.toString().replace(/\n$/, "");
  if (result.stdout.length > 0) throw await launchFailure(distro, result);
  throw new VibexError("wsl_path_outside", `${distro} cannot reach ${path}.`, {
    detail: result.stderr.toString().trim(),
  });
}
