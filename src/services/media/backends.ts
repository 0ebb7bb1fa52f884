// Where a recording goes. A hosted backend is never chosen for the user, whatever keys are set.

import type { TRANSCRIBERS } from "../../settings/sections/transcribe.js";
import type { Settings } from "../../settings/settings.js";
import type { Service } from "../web/service.js";
import { OPENAI } from "../web/vendors.js";

export type Backend = (typeof TRANSCRIBERS)[number];

interface Server extends Service {
  model: string;
  /** Where `model` gives no times. */
  timedModel?: string;
}

export const SERVERS: Record<Exclude<Backend, "whisper-cpp">, Server> = {
  openai: { ...OPENAI, model: "gpt-transcribe", timedModel: "whisper-1" },
  groq: {
    name: "groq",
    title: "Groq",
    baseUrl: "https://api.groq.com/openai/v1",
    keys: ["GROQ_API_KEY"],
    model: "whisper-large-v3",
  },
  local: {
    name: "transcribe",
    title: "The transcription server",
    baseUrl: "http://localhost:8080/v1",
    model: "whisper-1",
  },
};

export function isHosted(backend: Backend): backend is "openai" | "groq" {
  return backend === "openai" || backend === "groq";
}

/** The backend of a call that names none. */
export function usualBackend({ transcribe }: Settings): Backend {
  return transcribe.backend ?? (transcribe.base_url ? "local" : "whisper-cpp");
}
