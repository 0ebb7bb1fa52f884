// The model vendors whose other APIs several services use.
import type { Service } from "./service.js";

export const OPENAI: Service = {
  name: "openai",
  title: "OpenAI",
  baseUrl: "https://api.openai.com/v1",
  keys: ["OPENAI_API_KEY"],
};

export const GOOGLE: Service = {
  name: "google",
  title: "Google AI",
  baseUrl: "https://generativelanguage.googleapis.com/v1beta",
  keys: ["GEMINI_API_KEY", "GOOGLE_API_KEY"],
  keyIn: { header: "x-goog-api-key" },
};
