import { imageDimensionsFromData } from "image-dimensions";
import { type Image, lines, MINUTE, messageOf, type ToolMessage, type UserMessage } from "../core/index.js";
import { askOnce } from "../host/processes/workers/worker.js";
import type { ScaleRequest } from "./scale.worker.js";

// The strictest backend's limits, which are Anthropic's for a request with over 20 images. One image past them
// would have every later request refused.
const MAX_SIDE = 2000;
const MAX_BASE64 = 5_000_000;
/** Decoding takes four bytes a pixel, however small the file is. */
const MAX_PIXELS = 150_000_000;
const TYPES = ["png", "jpeg", "gif", "webp"];

/** Scales down the images that a backend could refuse, and says so in the text. */
export async function fitImages<M extends UserMessage | ToolMessage>(message: M, signal: AbortSignal): Promise<M> {
  const fitted = [];
  for (const image of message.images ?? []) fitted.push(await fit(image, signal));
  const images = fitted.flatMap(({ image }) => image ?? []);
  const text = lines(message.text, ...fitted.map(({ note }) => note));
  return { ...message, text, images: images.length > 0 ? images : undefined };
}

async function fit(image: Image, signal: AbortSignal): Promise<{ image?: Image; note?: string }> {
  const bytes = Buffer.from(image.data, "base64");
  const { width = 0, height = 0, type = "" } = imageDimensionsFromData(bytes) ?? {};
  if (Math.max(width, height) <= MAX_SIDE && image.data.length <= MAX_BASE64) {
    // A type that differs from the bytes is refused too.
    return { image: TYPES.includes(type) ? { ...image, mediaType: `image/${type}` } : image };
  }
  try {
    if (width * height > MAX_PIXELS)
      throw new Error(`it has ${width}×${height} pixels, and the limit is ${MAX_PIXELS / 1e6} million`);
    const request = { bytes, maxSide: MAX_SIDE, maxBytes: MAX_BASE64 * 0.75, isPhoto: type === "jpeg" };
    const { size, ...scaled } = await askOnce<ScaleRequest, Image & { size: string }>("scale", request, {
      signal,
      timeoutMs: MINUTE,
    });
    return { image: scaled, note: `[The image of ${width}×${height} pixels is shown at ${size}.]` };
  } catch (error) {
    return { note: `[An image was too large to send, and could not be scaled down: ${messageOf(error)}]` };
  }
}
