import { VibexError } from "#protocol/errors.ts";

/** Unlike a `blob:` address, this one does not share the app's origin, should someone open it as a page. */
export function dataAddress(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onloadend = () =>
      typeof reader.result === "string" ? resolve(reader.result) : reject(VibexError.from(reader.error));
    reader.readAsDataURL(blob);
  });
}
