import type { KeeperStatus } from "../contract/runtime.ts";
import { VibexError } from "../errors.ts";

/** As in `The keeper of version 0.1.0 (process 412)`. */
export function keeperName({ pid, version }: Pick<KeeperStatus, "pid" | "version">): string {
  return `The keeper${version ? ` of version ${version}` : ""}${pid ? ` (process ${pid})` : ""}`;
}

export function notAnswering(keeper: Pick<KeeperStatus, "pid" | "version">): VibexError {
  return new VibexError("keeper_unresponsive", `${keeperName(keeper)} is not answering.`);
}

/** The keepers that a user should hear about: those that do not answer, and other builds that still hold work. */
export function notableKeepers(keepers: readonly KeeperStatus[] = []): KeeperStatus[] {
  return keepers.filter(({ isAnswering, isOtherBuild, work }) => !isAnswering || (isOtherBuild && work.length > 0));
}
