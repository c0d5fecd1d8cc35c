import type { Image } from "#protocol/agents/items.ts";
import { VibexError } from "#protocol/errors.ts";
import { toDataUrl } from "../../common/data-url.ts";

export const IMAGE_TYPES: readonly Image["mimeType"][] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const MAX_IMAGES = 4;
const MAX_IMAGE_BYTES = 5_000_000;

/** Checks the host's limits when images are attached, so that the user does not first hear of them when sending. */
export function readImages(files: readonly File[], attached: number, takesImages: boolean): Promise<Image[]> {
  const invalidInput = (message: string, next: string) => new VibexError("invalid_input", message, { next });
  const mention = "Put it in the workspace, and mention it with @.";
  if (!takesImages) throw invalidInput("This agent takes no images.", mention);
  if (attached + files.length > MAX_IMAGES)
    throw invalidInput(`A prompt may have ${MAX_IMAGES} images.`, "Send these first.");
  return Promise.all(
    files.map(async (file) => {
      const mimeType = IMAGE_TYPES.find((type) => type === file.type);
      if (!mimeType) throw invalidInput(`${file.name} is not a PNG, JPEG, GIF or WebP image.`, mention);
      if (file.size > MAX_IMAGE_BYTES) throw invalidInput(`${file.name} is over 5 MB.`, "Attach a smaller image.");
      const address = await toDataUrl(file);
      return { mimeType, data: address.slice(address.indexOf(",") + 1) };
    }),
  );
}
