const FORMATTER = new Intl.RelativeTimeFormat("en", { style: "narrow" });
const MINUTES_IN = [
  ["year", 525_600],
  ["month", 43_800],
  ["day", 1440],
  ["hour", 60],
  ["minute", 1],
] as const;

export function timeAgo(time: number): string {
  const minutes = (Date.now() - time) / 60_000;
  const unit = MINUTES_IN.find(([, size]) => minutes >= size);
  return unit ? FORMATTER.format(-Math.floor(minutes / unit[1]), unit[0]) : "just now";
}
