import { choice, harmless, table, text } from "../fields.js";

export const TRANSCRIBERS = ["whisper-cpp", "local", "openai", "groq"] as const;

export const transcribe = table({
  backend: choice(TRANSCRIBERS)("Where recordings go. The default is `local` with a `base_url`, else `whisper-cpp`."),
  base_url: text("The address of the `local` backend's server."),
  model: text("That backend's model. For `whisper-cpp`: tiny, base (the default), small, medium, large-v3-turbo."),
  model_path: text("A ggml file for `whisper-cpp`, in place of a download."),
  language: harmless(text("The spoken language, such as `en`. The default is to detect it.")),
});
