import { File, FileBraces, FileCode, FileImage, FileText, type LucideIcon } from "lucide-react";
import { extensionOf } from "./paths.ts";

const ICONS: readonly [RegExp, LucideIcon][] = [
  [/^(png|jpe?g|gif|webp|avif|bmp|ico|svg)$/, FileImage],
  [/^(md|markdown|txt|rst)$/, FileText],
  [/^(jsonc?|ya?ml|toml|ini|lock)$/, FileBraces],
  [/^([cm]?[jt]sx?|py|rs|go|rb|java|kt|swift|[ch](pp)?|cs|php|sh|sql|html|s?css|vue|svelte|lua|zig)$/, FileCode],
];

export function fileIcon(path: string): LucideIcon {
  const extension = extensionOf(path);
  return ICONS.find(([pattern]) => pattern.test(extension))?.[1] ?? File;
}
