import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { ModelError } from "../../core/index.js";
import { sendHttp } from "../../host/net/http.js";
import { isLoopback } from "../../host/net/proxy.js";
import type { Settings } from "../../settings/settings.js";
import { keyHeader, type ModelServer, urlOf } from "../endpoint.js";
import { textsOf } from "./chunks.js";
import { connectionError, refusalError } from "./faults.js";

const REMOTE_SILENCE_MS = 5 * 60_000;
/** A laptop can take most of an hour over a long prompt. */
const LOCAL_SILENCE_MS = 60 * 60_000;
const INQUIRY_MS = 3000;

interface Exchange {
  path: string;
  headers?: Record<string, string>;
  body?: string | Buffer[];
  signal: AbortSignal;
  /** The wait for the reply to begin; 0 is no limit. The caller watches the rest of a successful one. */
  silenceMs: number;
}

/** How long a reply may take to begin, and to go on. 0 is no limit. */
export function patienceFor(server: ModelServer, { agent }: Settings): { firstMs: number; idleMs: number } {
  const isNear = isLoopback(new URL(server.baseUrl)) || server.backend === "ollama";
  const usual = isNear ? LOCAL_SILENCE_MS : REMOTE_SILENCE_MS;
  return { firstMs: agent.first_byte_timeout ?? usual, idleMs: agent.idle_timeout ?? usual };
}

/** Sends a request to a backend. Resolves only with a successful reply, whose body is still to be read. */
export async function exchange(server: ModelServer, request: Exchange, { env }: Settings): Promise<IncomingMessage> {
  const { body, signal, silenceMs } = request;
  const [url, method] = [urlOf(server, request.path), body ? "POST" : "GET"];
  for (let renew = false; ; renew = true) {
    const credentials =
      (await server.authorize?.({ method, url, body, signal }, renew)) ?? keyHeader(server.format, server.apiKey);
    const sent = { "content-type": "application/json", ...request.headers, ...credentials, ...server.headers };
    const response = await sendHttp(url, { method, headers: sent, body, signal, env, firstByteMs: silenceMs });
    const { statusCode: status = 0, headers } = response;
    if (status < 300) return response;
    const said = hide(credentials, await wholeText(response, silenceMs || REMOTE_SILENCE_MS));
    const mayHaveExpired = server.authorize && !renew && (status === 401 || status === 403);
    if (!mayHaveExpired) throw refusalError(server, { status, headers, body: said });
  }
}

async function wholeText(response: IncomingMessage, limitMs: number): Promise<string> {
  const late = (): void => void response.destroy(new ModelError("The backend did not finish its reply.", "transient"));
  const timer = setTimeout(late, limitMs);
  return text(textsOf(response)).finally(() => clearTimeout(timer));
}

/** Backends repeat a key that they refuse. */
function hide(credentials: Record<string, string>, body: string): string {
  const { host: _, ...secret } = credentials;
  const keys = Object.values(secret).map((value) => value.replace(/^Bearer /, ""));
  return keys.reduce((rest, key) => (key.length > 8 ? rest.replaceAll(key, "[key]") : rest), body);
}

/** Asks a server about itself or its models. */
export async function inquire<Answer>(
  server: ModelServer,
  request: { path: string; body?: object; signal: AbortSignal },
  settings: Settings,
): Promise<Answer> {
  const { path, body, signal } = request;
  try {
    const sent = { path, body: JSON.stringify(body), signal, silenceMs: INQUIRY_MS };
    return JSON.parse(await wholeText(await exchange(server, sent, settings), INQUIRY_MS));
  } catch (error) {
    signal.throwIfAborted();
    throw connectionError(server, error);
  }
}
