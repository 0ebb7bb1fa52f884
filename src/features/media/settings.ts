import { choice, harmless, type Sections, table, text } from "../../settings/fields.js";

export const TRANSCRIBERS = ["whisper-cpp", "local", "openai", "groq"] as const;

export const mediaSettings = {
  transcribe: table({
    backend: choice(TRANSCRIBERS)("Where recordings go. The default is `local` with a `base_url`, else `whisper-cpp`."),
    base_url: text("The address of the `local` backend's server."),
    model: text("That backend's model. For `whisper-cpp`: tiny, base (the default), small, medium, large-v3-turbo."),
    model_path: text("A ggml file for `whisper-cpp`, in place of a download."),
    language: harmless(text("The spoken language, such as `en`. The default is to detect it.")),
  }),
};

declare module "../../settings/settings.js" {
  interface Settings extends Sections<typeof mediaSettings> {}
}
