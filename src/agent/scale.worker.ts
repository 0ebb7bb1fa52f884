import { PhotonImage, resize, SamplingFilter } from "@cf-wasm/photon/node";
import { serve } from "../host/processes/workers/serve.js";

export interface ScaleRequest {
  bytes: Uint8Array;
  maxSide: number;
  maxBytes: number;
  isPhoto: boolean;
}

const JPEG_QUALITY = 85;

serve(({ bytes, maxSide, maxBytes, isPhoto }: ScaleRequest) => {
  const source = PhotonImage.new_from_byteslice(bytes);
  const sides = [source.get_width(), source.get_height()];
  for (let scale = Math.min(maxSide / Math.max(...sides), 1); ; scale *= 0.75) {
    const [width = 1, height = 1] = sides.map((side) => Math.max(Math.round(side * scale), 1));
    const image = scale < 1 ? resize(source, width, height, SamplingFilter.Triangle) : source;
    // Text in a screenshot stays sharp in a PNG.
    const png = isPhoto ? undefined : image.get_bytes();
    const [type, data] = png && png.length <= maxBytes ? ["png", png] : ["jpeg", image.get_bytes_jpeg(JPEG_QUALITY)];
    if (data.length <= maxBytes)
      return { mediaType: `image/${type}`, data: Buffer.from(data).toString("base64"), size: `${width}×${height}` };
  }
});
