import { type Call, headOf, isRecord, messageOf, ToolError } from "../../../core/index.js";
import { isLoopback } from "../../../host/net/proxy.js";
import type { Service, ServiceClient, ServiceRequest } from "../../../host/net/service.js";
import { clientFor, GOOGLE, OPENAI, ollamaUrl } from "../../../host/net/service.js";
import type { Settings } from "../../../settings/settings.js";
import { type EmbeddingBackend, type EmbeddingJob, namedBackend } from "./choice.js";

/** Ollama may have to load the model, and run it on a processor. */
const TIMEOUT_MS = 300_000;

type Hosted = Exclude<EmbeddingBackend, "local">;

interface HostedBackend {
  service(settings: Settings): Service;
  request(job: EmbeddingJob): ServiceRequest;
  /** The reply's list, and the key of the vector in each item unless the item is the vector. */
  reply: { list: string; key?: string };
}

const HOSTED: Record<Hosted, HostedBackend> = {
  ollama: {
    service: ({ env }) => ({ name: "ollama", title: "Ollama", baseUrl: ollamaUrl(env.OLLAMA_HOST) }),
    request: ({ model, texts }) => ({ path: "/api/embed", data: { model: model.name, input: texts } }),
    reply: { list: "embeddings" },
  },
  openai: {
    service: () => OPENAI,
    request: ({ model, texts }) => ({ path: "/embeddings", data: { model: model.name, input: texts } }),
    reply: { list: "data", key: "embedding" },
  },
  google: {
    service: () => GOOGLE,
    request({ model: { name }, texts, isQuery }) {
      const model = `models/${encodeURIComponent(name.replace(/^models\//, ""))}`;
      const taskType = isQuery ? "RETRIEVAL_QUERY" : "RETRIEVAL_DOCUMENT";
      const requests = texts.map((text) => ({ model, taskType, content: { parts: [{ text }] } }));
      return { path: `/${model}:batchEmbedContents`, data: { requests } };
    },
    reply: { list: "embeddings", key: "values" },
  },
};

export async function embedHosted(
  backend: Hosted,
  job: EmbeddingJob,
  settings: Settings,
  call: Call,
): Promise<number[][]> {
  try {
    return await ask(backend, job, settings, call);
  } catch (error) {
    // Ollama is meant to cut a text that is too long for its model, but it refuses some, and their batch with them.
    if (backend !== "ollama" || !messageOf(error).includes("exceeds the context length")) throw error;
    const texts =
      job.texts.length > 1 ? job.texts : job.texts.map((text) => headOf(text, Buffer.byteLength(text) >> 1));
    if (texts.includes("")) throw error;
    const vectors: number[][] = [];
    for (const text of texts) vectors.push(...(await embedHosted(backend, { ...job, texts: [text] }, settings, call)));
    return vectors;
  }
}

async function ask(backend: Hosted, job: EmbeddingJob, settings: Settings, call: Call): Promise<number[][]> {
  const { request, reply } = HOSTED[backend];
  const client = connect(backend, job.model.baseUrl, settings);
  const answer = await client.json<Record<string, unknown>>(request(job), call);
  const list = answer[reply.list];
  // OpenAI numbers its items, and does not promise their order.
  const items = Array.isArray(list) ? list.toSorted((a, b) => a?.index - b?.index) : [];
  const vectors = items.map((item) => (reply.key && isRecord(item) ? item[reply.key] : item));
  if (vectors.length === job.texts.length && vectors.every(isVector)) return vectors;
  throw client.failure(answer.error ?? "its reply does not hold a vector for each text");
}

function isVector(value: unknown): value is number[] {
  return Array.isArray(value) && value.length > 0 && value.every(Number.isFinite);
}

function connect(backend: Hosted, workflowUrl: string | undefined, settings: Settings): ServiceClient {
  const service = HOSTED[backend].service(settings);
  const own = namedBackend(settings.embedding) === backend ? settings.embedding : undefined;
  const baseUrl = workflowUrl || own?.base_url;
  if (baseUrl && !/^https?:$/.test(URL.canParse(baseUrl) ? new URL(baseUrl).protocol : "")) {
    throw new ToolError(
      `The embedding server's address, "${baseUrl}", is not a URL. Start it with http:// or https://.`,
    );
  }
  // A vendor's key goes only to its own host or to this machine, and the user's own only where the settings say.
  const url = new URL(baseUrl || service.baseUrl);
  const usualKeys = url.origin === new URL(service.baseUrl).origin || isLoopback(url) ? service.keys : [];
  const keys = own?.api_key_env && !workflowUrl ? [own.api_key_env] : usualKeys;
  const client = clientFor({ ...service, keys }, settings, { baseUrl, timeoutMs: TIMEOUT_MS });
  if (keys?.length && !client.hasKey && client.url === service.baseUrl) {
    throw new ToolError(`${service.title} needs a key. Set ${keys[0]}, or use the local backend.`);
  }
  return client;
}
