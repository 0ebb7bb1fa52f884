import type { IncomingMessage } from "node:http";
import { json, text } from "node:stream/consumers";
import { sendHttp } from "../../host/net/http.js";
import { isLoopback } from "../../host/net/proxy.js";
import type { Settings } from "../../settings/settings.js";
import { bearer, type ModelServer, urlOf } from "../endpoint.js";
import { textsOf } from "./chunks.js";
import { connectionError, refusalError } from "./faults.js";

const REMOTE_SILENCE_MS = 5 * 60_000;
/** A laptop can take most of an hour over a long prompt. */
const LOCAL_SILENCE_MS = 60 * 60_000;
const INQUIRY_MS = 3000;

interface Exchange {
  path: string;
  headers: Record<string, string>;
  body?: string | Buffer[];
  signal: AbortSignal;
}

/** Sends a request to a model server. Resolves only with a successful reply, whose body is still to be read. */
export async function exchange(server: ModelServer, request: Exchange, settings: Settings): Promise<IncomingMessage> {
  const url = urlOf(server, request.path);
  const silenceMs = isLoopback(url) || server.backend === "ollama" ? LOCAL_SILENCE_MS : REMOTE_SILENCE_MS;
  const response = await sendHttp(url, {
    method: request.body ? "POST" : "GET",
    headers: { "content-type": "application/json", ...request.headers },
    body: request.body,
    signal: request.signal,
    env: settings.env,
    firstByteMs: settings.agent.first_byte_timeout ?? silenceMs,
    idleMs: settings.agent.idle_timeout ?? silenceMs,
  });
  const { statusCode: status = 0, headers } = response;
  if (status < 300) return response;
  throw refusalError(server, { status, headers, body: await text(textsOf(response)) });
}

/** Asks a server about itself or its models. */
export async function inquire<Answer>(
  server: ModelServer,
  request: { path: string; body?: object; signal: AbortSignal },
  settings: Settings,
): Promise<Answer> {
  const { path, body, signal } = request;
  const agent = { ...settings.agent, first_byte_timeout: INQUIRY_MS, idle_timeout: INQUIRY_MS };
  try {
    const sent = { path, headers: bearer(server), body: JSON.stringify(body), signal };
    return (await json(textsOf(await exchange(server, sent, { ...settings, agent })))) as Answer;
  } catch (error) {
    signal.throwIfAborted();
    throw connectionError(server, error);
  }
}
