import { ocrImage } from "./ocr-image.js";
import { transcribeAudio } from "./transcribe-audio.js";

export const mediaTools = [ocrImage, transcribeAudio];
