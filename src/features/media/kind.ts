import { foldName, objectOf, ToolError } from "../../core/index.js";
import type { Evaluate, Field } from "../../workflow/index.js";
import {
  about,
  compileFields,
  compileText,
  compileUrl,
  defineKind,
  NO_EFFECT,
  TEXT,
  TEXTS,
} from "../../workflow/index.js";
import { TRANSCRIBERS } from "./settings.js";

const FORMATS = ["text", "json", "verbose_json", "srt", "vtt"] as const;

export const transcribe = defineKind({
  key: "transcribe",
  description: "Gives the speech in an audio or video file as text or subtitles.",
  output: "The transcript, as text.",
  schema: objectOf(["file"], {
    file: about(TEXT, "The recording."),
    backend: about(TEXT, "`whisper-cpp`, `local`, `openai` or `groq`. Naming one here does not ask."),
    baseURL: about(TEXT, "A server. It gets the backend's key, so its host may not come from a request."),
    model: about(TEXT, "The backend's model."),
    modelPath: about(TEXT, "A ggml file for whisper.cpp."),
    language: about(TEXT, "A code such as `en`. The default is to detect it."),
    prompt: about(TEXT, "Text that guides the spelling and the style."),
    responseFormat: about(TEXT, "`text`, `srt` or `vtt`. `json` and `verbose_json` give the same as `text`."),
    temperature: about({ type: "number" }, "The sampling temperature."),
    timestampGranularities: { ...TEXTS, description: `${NO_EFFECT}use responseFormat srt or vtt for times.` },
  }),

  compile({ temperature }, field) {
    const fields = compileFields(field, ["file", "model", "modelPath", "language", "prompt"], {
      backend: (choice) => compileChoice(choice, TRANSCRIBERS),
      responseFormat: (choice) => compileChoice(choice, FORMATS),
      baseURL: compileUrl,
    });

    return async (scope) => {
      const { responseFormat, baseURL, ...given } = fields(scope);
      const { url: baseUrl, isTrusted } = baseURL;
      if (baseUrl && !isTrusted)
        throw new ToolError(
          "baseURL gets the recording and the key, so its host cannot come from a request. Use env().",
        );
      const format = responseFormat === "srt" || responseFormat === "vtt" ? responseFormat : undefined;
      const service = await import("./transcribe.js");
      return service.transcribe({ ...given, baseUrl, temperature, format }, scope.run.services.host, scope.call);
    };
  },
});

function compileChoice<Choice extends string>(field: Field, choices: readonly Choice[]): Evaluate<Choice | undefined> {
  const text = compileText(field);
  return (scope) => {
    const written = text(scope).trim();
    const choice = choices.find((each) => foldName(each) === foldName(written));
    if (written && !choice)
      throw new ToolError(`${field.path.at(-1)} cannot be ${written}. Use ${choices.join(", ")}.`);
    return choice;
  };
}
