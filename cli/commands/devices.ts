import { type Command, Option } from "@commander-js/extra-typings";
import { PERMISSIONS } from "#protocol/session/permission.ts";
import type { Cli } from "../cli.ts";
import { age, table, wholeNumber } from "../format.ts";

export function addDeviceCommands(program: Command, cli: Cli): void {
  const device = program.command("device").description("list, pair and revoke the devices that may use a runtime");

  device
    .command("list")
    .description("list paired and revoked devices")
    .argument("<target>")
    .action(async (target) => {
      const devices = await cli.connect(target).call("device.list", {});
      const rows = devices.map(({ id, name, permission, revokedAt, connections, lastSeenAt, isCaller }) => [
        id,
        name,
        revokedAt ? "revoked" : permission,
        connections > 0 ? "now" : `${age(lastSeenAt)} ago`,
        isCaller ? "this device" : "",
      ]);
      cli.print(devices, table(["ID", "NAME", "LEVEL", "SEEN", ""], rows));
    });

  device
    .command("pair")
    .description("get a code with which another device can pair")
    .argument("<target>")
    .addOption(
      new Option("--permission <level>", "what that device may do").choices(PERMISSIONS).default("read-only" as const),
    )
    .action(async (target, { permission }) => {
      const offer = await cli.connect(target).call("device.pair", { permission });
      const lines = [
        `To pair the other device as ${permission}, run this there, with its own name for the host:`,
        `  vibex connect ${target} --code ${offer.code}`,
        "The code works once, within five minutes.",
      ];
      cli.print({ ...offer, permission }, lines.join("\n"));
    });

  device
    .command("revoke")
    .description("drop a device's connections, and keep it out until it is paired again")
    .argument("<target>")
    .argument("<device>", "its name or id")
    .action(async (target, reference) => {
      const revoked = await cli.connect(target).call("device.revoke", { device: reference });
      const next = revoked.isCaller
        ? `That is this device: \`vibex connect ${target} --pair\` pairs it again.`
        : "If it can log in to the account, its user can pair it again: remove its SSH key too.";
      cli.print(revoked, `Revoked ${revoked.name} (${revoked.id}). ${next}`);
    });

  program
    .command("audit")
    .description("list who did what, latest last")
    .argument("<target>")
    .option("-n, --lines <count>", "how many entries", wholeNumber(1, 20_000), 50)
    .option("--device <device>", "only this device's, by name or id")
    .action(async (target, options) => {
      const page = await cli.connect(target).call("audit.list", { limit: options.lines, device: options.device });
      const entries = page.toReversed();
      const rows = entries.map(({ at, deviceId, deviceName, action, outcome, subject }) => [
        `${new Date(at).toISOString().slice(0, 19)}Z`,
        deviceId ? `${deviceName} (${deviceId})` : deviceName,
        action,
        outcome,
        subject,
      ]);
      cli.print(entries, table(["TIME", "DEVICE", "ACTION", "OUTCOME", "SUBJECT"], rows, "Nothing is recorded."));
    });
}
