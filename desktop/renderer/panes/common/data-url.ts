import { VibexError } from "#protocol/errors.ts";

/** Returns a `data:` URL. Unlike a `blob:` URL, it does not get the app's origin if someone opens it as a page. */
export function toDataUrl(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onloadend = () =>
      typeof reader.result === "string" ? resolve(reader.result) : reject(VibexError.from(reader.error));
    reader.readAsDataURL(blob);
  });
}
