import { defineTool, objectOf, PAGES_SYNONYMS, PATH_SYNONYMS, type Tool } from "../../core/index.js";
import { reading } from "../../host/files/spills.js";
import type { Host } from "../../host/host.js";
import type { Feature } from "../feature.js";
import { isHosted, SERVERS, usualBackend } from "./backends.js";
import { TRANSCRIBERS } from "./settings.js";

export const media: Feature = ({ host }) => ({
  tools: [ocrImage(host), transcribeAudio(host)],
  kinds: async () => [(await import("./kind.js")).transcribe],
});

const ocrImage = (host: Host): Tool =>
  defineTool({
    name: "ocr_image",
    description: "Extract the text from an image, a screenshot or a scanned PDF (OCR), offline with tesseract.",
    parameters: objectOf(["file"], {
      file: { type: "string", minLength: 1 },
      language: { type: "string", description: "Such as deu or eng+fra. Default eng" },
      pages: { type: "string", description: "Of a PDF, such as 1-3,7" },
    }),
    aliases: ["ocr", "tesseract"],
    synonyms: {
      file: ["file_path", ...PATH_SYNONYMS, "image", "image_path", "source"],
      language: ["lang", "languages"],
      pages: PAGES_SYNONYMS,
    },
    reshape: (args) => (Array.isArray(args.language) ? { ...args, language: args.language.join("+") } : args),
    clearance: "read",
    access: ({ file }) => reading(file),
    annotations: { idempotent: true },
    run: async (request, call) => (await import("./ocr.js")).recognise(request, host, call),
  });

const transcribeAudio = (host: Host): Tool =>
  defineTool({
    name: "transcribe_audio",
    description: "Transcribe the speech in an audio or video file.",
    parameters: objectOf(["file"], {
      file: { type: "string", minLength: 1 },
      language: { type: "string", description: "Such as en. Default: detected" },
      format: { type: "string", enum: ["text", "srt", "vtt"], description: "srt and vtt have times" },
      backend: { type: "string", enum: TRANSCRIBERS, description: "Only if the user names one" },
      model: { type: "string" },
      modelPath: { type: "string", description: "A ggml file for whisper-cpp" },
    }),
    aliases: ["transcribe", "stt", "speech_to_text", "whisper"],
    synonyms: {
      file: ["file_path", ...PATH_SYNONYMS, "audio", "audio_file", "audio_path", "source"],
      language: ["lang"],
      format: ["response_format"],
    },
    clearance: "read",
    access({ file, backend }) {
      // A key in the environment is no consent, and neither is a model's choice.
      if (!backend || !isHosted(backend) || backend === usualBackend(host.settings)) return reading(file);
      const unconfined = `it uploads the recording to ${SERVERS[backend].title}, and [transcribe] backend is not "${backend}"`;
      return { ...reading(file), unconfined };
    },
    annotations: { idempotent: true, openWorld: true },
    lean: true,

    async run({ file, language, format, backend, model, modelPath }, call) {
      const { transcribe } = await import("./transcribe.js");
      // Named one by one: arguments may hold other keys, and no model may choose `baseUrl`.
      const text = await transcribe({ file, language, format, backend, model, modelPath }, host, call);
      return text || "[No speech was recognised.]";
    },
  });
