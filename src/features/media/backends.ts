// Where a recording goes. A hosted backend is never chosen for the user, whatever keys are set.

import { OPENAI, type Service } from "../../host/net/service.js";
import type { Settings } from "../../settings/settings.js";
import type { TRANSCRIBERS } from "./settings.js";

export type Transcriber = (typeof TRANSCRIBERS)[number];

interface Server extends Service {
  model: string;
  /** Where `model` gives no times. */
  timedModel?: string;
}

export const SERVERS: Record<Exclude<Transcriber, "whisper-cpp">, Server> = {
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

/** OpenAI's notice of the shutdown names no successor that gives times. */
export const NO_TIMES =
  "OpenAI ends whisper-1, the model for times, on 2027-02-26. The backends groq and whisper-cpp give times.";

export function isHosted(backend: Transcriber): backend is "openai" | "groq" {
  return backend === "openai" || backend === "groq";
}

/** The backend of a call that names none. */
export function usualBackend({ transcribe }: Settings): Transcriber {
  return transcribe.backend ?? (transcribe.base_url ? "local" : "whisper-cpp");
}
