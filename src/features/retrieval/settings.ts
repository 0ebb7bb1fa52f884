import { choice, type Sections, table, text } from "../../settings/fields.js";

export const EMBEDDING_BACKENDS = ["local", "ollama", "openai", "google"] as const;

export const retrievalSettings = {
  embedding: table({
    backend: choice(EMBEDDING_BACKENDS)("Where texts become vectors. A new collection uses local unless this is set."),
    model: text("The backend's embedding model. For local, a Hugging Face repository with a mean-pooled ONNX model."),
    base_url: text("Another address for that backend, such as an OpenAI-compatible server."),
    api_key_env: text("The variable that holds the key for base_url."),
  }),
};

declare module "../../settings/settings.js" {
  interface Settings extends Sections<typeof retrievalSettings> {}
}
