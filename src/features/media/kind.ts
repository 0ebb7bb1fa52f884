import { foldName, objectOf, ToolError } from "../../core/index.js";
import { compileText, compileUrl, defineKind, type Evaluate, type Field, TEXT, TEXTS } from "../../workflow/index.js";
import { TRANSCRIBERS } from "./settings.js";

const FORMATS = ["text", "json", "verbose_json", "srt", "vtt"] as const;

export const transcribe = defineKind({
  key: "transcribe",
  description: "Gives the speech in an audio or video file as text or subtitles.",
  schema: objectOf(["file"], {
    file: TEXT,
    backend: TEXT,
    baseURL: TEXT,
    model: TEXT,
    modelPath: TEXT,
    language: TEXT,
    prompt: TEXT,
    responseFormat: TEXT,
    temperature: { type: "number" },
    timestampGranularities: TEXTS,
  }),

  compile({ temperature }, field) {
    const text = (key: string): Evaluate<string> => compileText(field.at(key));
    const [file, model, modelPath] = [text("file"), text("model"), text("modelPath")];
    const [language, prompt] = [text("language"), text("prompt")];
    const backend = compileChoice(field.at("backend"), TRANSCRIBERS);
    const responseFormat = compileChoice(field.at("responseFormat"), FORMATS);
    const server = compileUrl(field.at("baseURL"));

    return async (scope) => {
      const { url: baseUrl, isTrusted } = server(scope);
      if (baseUrl && !isTrusted)
        throw new ToolError(
          "baseURL gets the recording and the key, so its host cannot come from a request. Use env().",
        );
      const format = responseFormat(scope);
      const job = {
        file: file(scope),
        backend: backend(scope),
        baseUrl,
        model: model(scope),
        modelPath: modelPath(scope),
        language: language(scope),
        prompt: prompt(scope),
        temperature,
        format: format === "srt" || format === "vtt" ? format : undefined,
      };
      const service = await import("./transcribe.js");
      return service.transcribe(job, scope.run.services.host, scope.call);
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
