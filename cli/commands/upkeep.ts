import type { Command } from "@commander-js/extra-typings";
import type { Check } from "#orchestrator/doctor/check.ts";
import type { Cli } from "../cli.ts";
import { addDeviceCommands } from "./devices.ts";
import { printStatus } from "./hosts.ts";

export function addUpkeepCommands(program: Command, cli: Cli): void {
  addDeviceCommands(program, cli);

  program
    .command("backup")
    .description("copy the server's data to a file on this computer")
    .argument("<target>")
    .argument("[file]", "by default a new name in this folder")
    .option("--force", "replace the file if it is there")
    .action(async (target, given, { force }) => {
      const [{ backUp }, { describeBackup }] = await Promise.all([
        import("#orchestrator/backup/back-up.ts"),
        import("#orchestrator/backup/describe.ts"),
      ]);
      const file = given ?? `vibex-${target.replaceAll(/[^\w.-]/g, "_")}-${timeStamp()}.backup`;
      const made = await backUp(cli.connect(target), { file, overwrite: force, signal: cli.signal });
      cli.print(made, [`Wrote ${made.file} (${made.bytes} bytes).`, ...describeBackup(made.summary)].join("\n"));
    });

  program
    .command("restore")
    .description("replace the server's data with a backup's, after asking; terminals and agents carry on")
    .argument("<target>")
    .argument("<file>")
    .action(async (target, file) => {
      const { readBackup, restore } = await import("#orchestrator/backup/restore.ts");
      // Check the file first, so that the user is not asked for a password only to learn that the file is bad.
      const backup = await readBackup(file);
      const { status, kept, warnings } = await restore(await cli.route(target), {
        backup,
        confirm: cli.confirm,
        report: (progress) => cli.status.step(progress, progress.step !== "probe"),
      });
      cli.note(`Restored ${file}.${kept ? ` The data that it replaced is in ${kept} on the host.` : ""}`);
      for (const warning of warnings) cli.note(warning);
      printStatus(cli, { target, state: "running", ...status }, { summary: backup.summary, kept, warnings });
    });

  program
    .command("doctor")
    .description("check each step of the connection; installs and starts nothing")
    .argument("<target>")
    .option("--bundle", "also write a report that is fit for a public bug tracker")
    .option("--out <file>", "the report's name; by default a new one in this folder")
    .action(async (target, { bundle, out }) => {
      const { diagnose } = await import("#orchestrator/doctor/diagnose.ts");
      const onCheck = cli.options.json ? undefined : (check: Check) => cli.print(check, checkText(check));
      const diagnosis = await diagnose(() => cli.target(target), cli.settings, { onCheck, signal: cli.signal });
      const { ok, checks } = diagnosis;
      let report: string | undefined;
      if (bundle || out !== undefined) {
        const [{ publicReport }, { writePrivateFile }] = await Promise.all([
          import("#orchestrator/doctor/public-report.ts"),
          import("#orchestrator/backup/private-file.ts"),
        ]);
        const next = "Choose another name with --out.";
        report = await writePrivateFile(out ?? `vibex-report-${timeStamp()}.md`, publicReport(diagnosis), { next });
      }
      cli.print({ ok, checks, report }, report ? `Wrote ${report}. It names no user, host, address or folder.` : "");
      if (!ok) process.exitCode = 1;
    });
}

function checkText({ outcome, name, text, code, detail, next }: Check): string {
  const lines = [code ? `${text} [${code}]` : text, detail?.trim(), next].filter(Boolean).join("\n");
  const label = `${outcome.padEnd(8)} ${name.padEnd(9)} `;
  return label + lines.replaceAll("\n", `\n${" ".repeat(label.length)}`);
}

function timeStamp(): string {
  return new Date().toISOString().replaceAll(/[-:]|\.\d+/g, "");
}
