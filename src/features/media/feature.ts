import type { Feature } from "../feature.js";
import { ocrImage, transcribeAudio } from "./tools.js";

export const media: Feature = ({ host }) => ({
  tools: [ocrImage(host), transcribeAudio(host)],
  kinds: async () => [(await import("./kind.js")).transcribe],
});
