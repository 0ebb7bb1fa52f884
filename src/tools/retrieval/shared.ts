import { EMBEDDING_BACKENDS } from "../../settings/sections/embedding.js";

export const MODEL = {
  model: { type: "string", description: "Usually left out" },
  backend: { type: "string", enum: EMBEDDING_BACKENDS, description: "Usually left out" },
} as const;

export const COLLECTION_SYNONYMS = ["collection_name", "name", "index"];
