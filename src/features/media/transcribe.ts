import { ToolError } from "../../core/errors.js";
import type { Call } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { usualBackend } from "./backends.js";
import type { Transcription } from "./transcript.js";
import { upload } from "./upload.js";
import { runWhisper } from "./whisper.js";

/** The words in a recording. The caller vouches for a hosted `backend`: the user has chosen or approved it. */
export async function transcribe(wanted: Transcription, host: Host, call: Call): Promise<string> {
  const { settings } = host;
  const usual = usualBackend(settings);
  const backend = wanted.backend ?? (wanted.modelPath ? "whisper-cpp" : wanted.baseUrl ? "local" : usual);
  const model = wanted.model || (backend === usual ? settings.transcribe.model : undefined);
  // Of a tag such as pt-BR, only the language is understood.
  const [language] = (wanted.language || settings.transcribe.language || "").trim().toLowerCase().split(/[-_]/);
  const job = { ...wanted, model, language: language === "auto" ? "" : language };

  const source = await host.files.peek(job.file, call);
  if (source.size === 0) throw new ToolError(`${job.file} is empty.`);
  if (backend !== "whisper-cpp") return upload(backend, job, source, settings, call);
  const modelPath = job.modelPath ? await host.files.locate(job.modelPath, call) : settings.transcribe.model_path;
  return runWhisper({ ...job, modelPath }, source, host, call);
}
