import { buffer } from "node:stream/consumers";
import { type Call, ToolError } from "../../core/index.js";
import { blocksOf, type Source } from "../../host/files/lines.js";
import type { Host } from "../../host/host.js";
import { clientFor } from "../../host/net/service.js";
import { isHosted, NO_TIMES, SERVERS, usualBackend } from "./backends.js";
import { checkSize } from "./programs.js";
import { audioTypeOf, render, type Segment, type Transcription } from "./transcript.js";
import { runWhisper } from "./whisper.js";

const MAX_HOSTED_BYTES = 25_000_000;
const MAX_LOCAL_BYTES = 200_000_000;
const TIMEOUT_MS = 600_000;
const ROUTE = "/audio/transcriptions";
const COMPRESS = "Convert it with: ffmpeg -i FILE -vn -ac 1 -b:a 32k out.mp3";

type Upload = Transcription & { backend: keyof typeof SERVERS };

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
  if (backend !== "whisper-cpp") return upload({ ...job, backend }, source, host, call);
  const modelPath = job.modelPath ? await host.files.locate(job.modelPath, call) : settings.transcribe.model_path;
  return runWhisper({ ...job, modelPath }, source, host, call);
}

/** To a server that speaks OpenAI's API, or to whisper.cpp's own. */
async function upload(job: Upload, source: Source, { settings }: Host, call: Call): Promise<string> {
  const { backend } = job;
  const server = SERVERS[backend];
  const baseUrl = job.baseUrl || (backend === "local" ? settings.transcribe.base_url : undefined);
  const isTimed = job.format === "srt" || job.format === "vtt";
  const model = job.model || (isTimed && server.timedModel) || server.model;
  const retired = model === server.timedModel ? NO_TIMES : undefined;
  const client = clientFor({ ...server, retired }, settings, { baseUrl, timeoutMs: TIMEOUT_MS });
  if (server.keys && !client.hasKey)
    throw new ToolError(`${server.title} needs ${server.keys[0]}. Set it, or use the backend whisper-cpp.`);
  const type = audioTypeOf(source.start);
  if (!type) throw new ToolError(`${job.file} is not WAV, FLAC, MP3, Ogg, MP4, M4A, WebM or MPEG. ${COMPRESS}`);
  checkSize(source, job.file, isHosted(backend) ? MAX_HOSTED_BYTES : MAX_LOCAL_BYTES, COMPRESS);

  const fields = {
    model,
    response_format: isTimed ? "verbose_json" : "json",
    [model.startsWith("gpt-transcribe") ? "languages[]" : "language"]: job.language,
    prompt: job.prompt,
    temperature: job.temperature,
  };
  const data = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value) data.append(name, `${value}`);
  // Servers go by the extension, which the user's own name may lack or have wrong.
  data.append("file", new Blob([await buffer(blocksOf(source))]), `audio.${type}`);

  const reply = await client.json<{ text?: string; segments?: Segment[] }>({ path: routeFor(client.url), data }, call);
  if (typeof reply.text !== "string") throw client.failure(reply);
  if (!isTimed) return reply.text.trim();
  if (!Array.isArray(reply.segments)) throw client.failure(`${model} gave no times, which ${job.format} needs`);
  return render(reply.segments, job.format);
}

/** An address may be a host, the base of an API, or the whole route. */
function routeFor(url: string): string {
  if (url.endsWith(ROUTE) || url.endsWith("/inference")) return "";
  return /^\w+:\/\/[^/]+$/.test(url) ? `/v1${ROUTE}` : ROUTE;
}
