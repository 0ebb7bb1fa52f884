import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { isHosted, SERVERS, usualBackend } from "../../services/media/backends.js";
import { TRANSCRIBERS } from "../../settings/sections/transcribe.js";
import { PATH_SYNONYMS, reading } from "../files/shared.js";

export const transcribeAudio = (host: Host): Tool =>
  defineTool({
    name: "transcribe_audio",
    description: "Transcribe the speech in an audio or video file.",
    parameters: {
      type: "object",
      properties: {
        file: { type: "string", minLength: 1 },
        language: { type: "string", description: "Such as en. Default: detected" },
        format: { type: "string", enum: ["text", "srt", "vtt"], description: "srt and vtt have times" },
        backend: { type: "string", enum: TRANSCRIBERS, description: "Only if the user names one" },
        model: { type: "string" },
        modelPath: { type: "string", description: "A ggml file for whisper-cpp" },
      },
      required: ["file"],
    },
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
      const { transcribe } = await import("../../services/media/transcribe.js");
      // Named one by one: arguments may hold other keys, and no model may choose `baseUrl`.
      const text = await transcribe({ file, language, format, backend, model, modelPath }, host, call);
      return text || "[No speech was recognised.]";
    },
  });
