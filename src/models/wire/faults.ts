import type { IncomingHttpHeaders } from "node:http";
import { codeOf, HandloomError, ModelError, messageOf, parseDuration, summarise } from "../../core/index.js";
import type { ModelServer } from "../endpoint.js";
import { isOverflow, statedLimit } from "./overflow.js";

export class OverflowError extends ModelError {
  constructor(
    message: string,
    readonly limit?: number,
  ) {
    super(message, "overflow");
  }
}

/** An error reply. One that arrives inside a stream has no status of its own. */
export interface BackendRefusal {
  body: string;
  status?: number;
  headers?: IncomingHttpHeaders;
}

interface ErrorFields {
  message?: unknown;
  detail?: unknown;
  code?: unknown;
  error?: ErrorFields | string;
  metadata?: { raw?: unknown };
}

// Not "quota" alone, which is also Google's word for a limit per minute.
const SPENT = /insufficient.(quota|balance|credits)|credit balance|quota.exhausted|usage.limit|spending limit|PerDay/i;
const OUT_OF_QUOTA = /exceeded your current quota/i;
const WAIT_IN_WORDS = /(?:"retryDelay":\s*"|(?:try again|retry) (?:in|after) )((?:\d+(?:\.\d+)? ?[a-z]+){1,4})/i;
const BAD_KEY = /API.key.(not valid|invalid)|(incorrect|invalid).API.key/i;

/** Says what a server's error means for the turn, and what the user can do about it. */
export function refusalError(
  server: ModelServer & { name?: string },
  { body, status, headers }: BackendRefusal,
): ModelError {
  const { backend, keyName, apiKey, name } = server;
  const { message, code } = readError(body);
  const kind = status ?? code ?? (/rate_limit/.test(body) ? 429 : /invalid_request/.test(body) ? 400 : 500);
  const words = summarise(apiKey && apiKey.length > 8 ? message.replaceAll(apiKey, "[key]") : message, 300);
  const reason = [status, words.replace(/\.$/, "")].filter(Boolean).join(": ");
  const waitMs = retryAfterMs(body, headers);

  if (kind === 402 || SPENT.test(body) || (OUT_OF_QUOTA.test(body) && waitMs === undefined)) {
    return new ModelError(
      `The quota at ${backend} is spent (${reason}). Add credit, or choose another --model.`,
      "down",
    );
  }
  // A request that is larger than a minute's allowance of tokens would not pass after any wait.
  if (kind === 429 ? /request too large/i.test(body) : kind === 413 || isOverflow(body)) {
    const text = `The conversation is too long for ${name} (${reason}). Start a new one, or use a larger context.`;
    return new OverflowError(text, statedLimit(`${message} ${body}`));
  }
  if (kind === 401 || BAD_KEY.test(body) || (kind === 403 && server.authorize)) {
    const step = keyName
      ? `${apiKey || server.authorize ? "Check" : "Set"} ${keyName}`
      : "Name its variable in api_key_env";
    return new ModelError(`${backend} wants a valid key (${reason}). ${step}.`);
  }
  if (kind === 404 && backend === "ollama" && /model/.test(message)) {
    return new ModelError(`Ollama does not have ${name}. Run \`ollama pull ${name}\`.`);
  }
  // Groq's word for a call that the model garbled, which it may get right next time.
  if (/tool_use_failed/.test(body)) return new ModelError(`The model garbled a tool call (${reason}).`, "transient", 0);
  if (kind === 408 || kind === 429 || (kind >= 500 && kind !== 501)) {
    return new ModelError(`${backend} could not answer (${reason}).`, "transient", waitMs);
  }
  const step = kind < 400 ? `Point the base URL at ${headers?.location}` : "Check the model's name and the base URL";
  return new ModelError(
    `${backend} refused the request (${reason}). ${step}.`,
    kind === 400 || kind === 422 ? "refused" : "fatal",
  );
}

function readError(body: string): { message: string; code?: number } {
  try {
    const [outer = {}]: ErrorFields[] = [JSON.parse(body)].flat();
    const error = typeof outer.error === "string" ? { message: outer.error } : (outer.error ?? outer);
    // OpenRouter keeps the words of the provider behind it in `raw`.
    const message = error.metadata?.raw ?? error.message ?? error.detail;
    return {
      message: typeof message === "string" ? message : body,
      code: typeof error.code === "number" && error.code >= 400 && error.code < 600 ? error.code : undefined,
    };
  } catch {
    return { message: body.replace(/<[^<>]*>/g, " ") };
  }
}

function retryAfterMs(body: string, headers: IncomingHttpHeaders = {}): number | undefined {
  const exact = Number.parseFloat(String(headers["retry-after-ms"]));
  if (exact >= 0) return exact;
  const stated = headers["retry-after"];
  if (!stated) return parseDuration(WAIT_IN_WORDS.exec(body)?.[1] ?? "");
  const ms = /^[\d.]+$/.test(stated) ? Number(stated) * 1000 : Date.parse(stated) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(ms, 0);
}

const PASSING_CODES = /^(ECONNRESET|ECONNABORTED|EPIPE|ETIMEDOUT|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH)$/;

/** Explains a failure of the connection itself. */
export function connectionError({ backend, baseUrl }: ModelServer, error: unknown): HandloomError {
  if (error instanceof HandloomError) return error;
  const { host } = new URL(baseUrl);
  const code = codeOf(error) ?? "";
  if (PASSING_CODES.test(code)) {
    return new ModelError(`The connection to ${host} failed (${messageOf(error) || code}).`, "transient");
  }
  if (code === "ECONNREFUSED") {
    // Behind a proxy, it is the proxy that refused.
    const refuser = messageOf(error).split("ECONNREFUSED ")[1] ?? host;
    const step = backend === "ollama" ? "Run `ollama serve`, or set OLLAMA_HOST" : "Start the server, or check its URL";
    return new ModelError(`Nothing is listening at ${refuser}. ${step}.`, "down");
  }
  const step = /CERT|SIGNATURE/.test(code)
    ? "Name its certificate authority's file in NODE_EXTRA_CA_CERTS"
    : "Check the base URL, the network and the proxy variables";
  return new ModelError(`Could not reach ${host} (${summarise(messageOf(error), 200)}). ${step}.`, "down");
}
