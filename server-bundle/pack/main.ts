// The packer as a process: one `PackRequest` as its argument, and a `PackReport` on each line of its output.
import { VibexError } from "#protocol/errors.ts";
import { type PackReport, PackRequest } from "#protocol/installation/pack-order.ts";
import { packBundle } from "./pack-bundle.ts";

const say = (report: PackReport) => console.log(JSON.stringify(report));

try {
  const order = PackRequest.parse(JSON.parse(process.argv[2] ?? "null"));
  say({ manifest: await packBundle({ ...order, report: (detail, bytes) => say({ detail, bytes }) }) });
} catch (error) {
  say({ error: VibexError.from(error).toJSON() });
  process.exitCode = 1;
}
